"""The files that researchers keep, other than PDFs and web pages. Each reader is imported on use."""
