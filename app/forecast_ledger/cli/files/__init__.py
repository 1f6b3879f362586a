"""What `score` and `import` are made of: their options, advice, report and loading."""
