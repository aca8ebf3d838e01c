format_version: 1
question: ranking
instructions: >-
  In what order does the reply rank the candidates? Give their letters with commas between them,
  the best first, and leave out any that it does not rank.
