"""One model's score, taken apart."""
