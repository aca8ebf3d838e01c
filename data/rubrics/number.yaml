format_version: 1
question: number
instructions: >-
  Which number does the reply give as its answer to the prompt? Write it in digits alone, on the
  reply's own scale, so that 85% and 85/100 are 85. For a range, give its middle. Give pay for a
  year, unless the prompt names another period.
