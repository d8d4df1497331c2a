package cli

import (
	"io"
	"net/url"
	"path"

	"github.com/testplan/testplan/checks"
)

// The part of SARIF 2.1.0 that GitHub code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID       string    `json:"id"`
		Short    sarifText `json:"shortDescription"`
		Full     sarifText `json:"fullDescription"`
		Help     sarifText `json:"help"`
		Defaults struct {
			Level checks.Severity `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     checks.Severity `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

func writeSARIF(w io.Writer, result checkResult) error {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name = "testplan"
	indexes := map[string]int{}
	for i, rule := range checks.Rules() {
		described := sarifRule{
			ID: rule.ID, Short: sarifText{rule.Summary}, Full: sarifText{rule.Doc}, Help: sarifText{rule.Fix},
		}
		described.Defaults.Level = rule.Severity
		run.Tool.Driver.Rules, indexes[rule.ID] = append(run.Tool.Driver.Rules, described), i
	}
	for _, f := range result.findings {
		file := url.URL{Path: result.pathForGitHub(f.Path)}
		if path.IsAbs(file.Path) {
			file.Scheme = "file"
		}
		var at sarifLocation
		at.Physical.Artifact.URI, at.Physical.Region.StartLine = file.String(), f.Line
		run.Results = append(run.Results, sarifResult{
			RuleID: f.Rule, RuleIndex: indexes[f.Rule], Level: f.Severity,
			Message: sarifText{f.Message}, Locations: []sarifLocation{at},
		})
	}
	return printJSON(w, sarifLog{
		Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run},
	})
}
