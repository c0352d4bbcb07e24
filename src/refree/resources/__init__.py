"""What feature families consult: language models, lexicons and indexes of sentences."""
