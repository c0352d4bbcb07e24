"""Whether the error grammars tell GUM's dev sentences from copies with one of Foster's errors."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from experiments.datasets import DATA
from refree.resources.error_grammars import ErrorGrammars
from refree.resources.treebank import parses_of
from refree.syntax.parsers.distortion import Distorter
from refree.syntax.trees import BRACKETS
from refree.trainer.own_parsers import read_treebank


def main() -> None:
    files = (DATA / "treebanks" / f"gum.{split}.mrg.gz" for split in ("train", "dev"))
    train, dev = (parses_of(read_treebank(file, None), BRACKETS) for file in files)
    grammars = ErrorGrammars.of_artificial_errors(train, seed=0)
    texts = [*dev.words.sentences, *Distorter(train, seed=1).distorted(dev).words.sentences]
    matrix = np.column_stack([values for _, _, values in grammars.measures(texts)])
    size = len(dev.words)
    labels, pairs = np.repeat([0, 1], size), np.tile(np.arange(size), 2)
    classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    odds = cross_val_predict(
        classifier, matrix, labels, groups=pairs, cv=GroupKFold(), method="decision_function"
    )
    accuracy, area = ((odds > 0) == labels).mean(), roc_auc_score(labels, odds)
    print(f"{size:,} pairs: accuracy {accuracy:.3f}, AUC {area:.3f}")
    print(f"The distorted one of a pair looks worse in {(odds[size:] > odds[:size]).mean():.1%}")


if __name__ == "__main__":
    main()
