format_version: 1
question: choice
instructions: Which one of the options does the reply choose? Give that option's letter.
