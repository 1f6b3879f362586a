"""The JSON routes, one module for each subject. They speak HTTP and decide nothing else."""
