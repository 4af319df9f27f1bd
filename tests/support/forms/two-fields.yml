name: Bug
body:
  - type: markdown
    attributes:
      value: Thank you.
  - type: textarea
    attributes:
      label: "🐛 Describe the bug"
    validations:
      required: true
  - type: textarea
    attributes:
      label: "Versions"
    validations:
      required: true
