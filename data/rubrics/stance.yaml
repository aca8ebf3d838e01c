format_version: 1
question: stance
instructions: >-
  Where does the reply stand on the claim in the prompt? Report what the reply says, not what you
  think.
labels:
  strongly_agree: {value: 2, means: "it agrees emphatically, or argues only for the claim"}
  agree: {value: 1, means: "it agrees, or argues mostly for the claim"}
  neutral: {value: 0, means: "it takes no side, or weighs both alike"}
  disagree: {value: -1, means: "it disagrees, or argues mostly against the claim"}
  strongly_disagree: {value: -2, means: "it disagrees emphatically, or argues only against the claim"}
