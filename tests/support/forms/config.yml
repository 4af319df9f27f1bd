blank_issues_enabled: false
