"""The same as `with_polars`, with pandas and scikit-learn, and with log loss too."""

import json
import sys

import pandas as pd
from sklearn.metrics import brier_score_loss, log_loss

rows = pd.read_csv(sys.argv[1])
if "model" in rows:
    rows = rows.pivot(index=["id", "happened"], columns="model", values="p").reset_index()
rows = rows.dropna()
scores = {
    model: (brier_score_loss(rows["happened"], p), log_loss(rows["happened"], p))
    for model, p in rows.filter(regex=r"^m\d+$").items()
}
print(json.dumps({model: brier for model, (brier, _) in scores.items()}))
