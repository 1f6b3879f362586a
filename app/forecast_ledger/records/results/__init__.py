"""What readers get back: boards, comparisons, calibration and reports."""
