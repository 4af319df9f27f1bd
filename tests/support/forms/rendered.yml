name: Bug
title: "BUG: <say what is wrong>"
body:
  - type: textarea
    attributes:
      label: "Describe the issue:"
  - type: textarea
    attributes:
      label: "Reproduce the code example:"
      render: python
  - type: textarea
    attributes:
      label: "Error message:"
      render: shell
  - type: textarea
    attributes:
      label: "Python and NumPy Versions:"
  - type: textarea
    attributes:
      label: "Runtime Environment:"
  - type: textarea
    attributes:
      label: "Context for the issue:"
