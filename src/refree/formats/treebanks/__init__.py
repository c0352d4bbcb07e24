"""Files of trees: Penn brackets, CoNLL-U and EVALB's parameters."""
