"""Has the summary model judge an answer's claims against their passages."""
