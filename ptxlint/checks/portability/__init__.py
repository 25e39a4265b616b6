"""Whether ptxas takes the file for other GPUs and toolkits: `--arch` and `--cuda`."""

SEVERITY = "error"
