// Package deploy holds the files with which testplan is deployed.
package deploy

import _ "embed"

// ProveWorkflow is the workflow that runs tests for the App, as it is shipped.
//
//go:embed actions/testplan-prove.yml
var ProveWorkflow string
