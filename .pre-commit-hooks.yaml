- id: testplan-check
  name: testplan check
  description: Run the self-check on changed test plans.
  entry: testplan check
  language: golang
  files: ^docs/testing-plans/.*\.md$
  exclude: (^|/)README\.md$
