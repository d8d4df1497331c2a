package cli

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
)

//go:embed status_page.html
var statusPage string

// writeStatusPage writes the report as one HTML file that loads nothing else.
func writeStatusPage(file string, stdout io.Writer, repository string, report *statusReport) error {
	layout, err := template.New("status").Parse(statusPage)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	err = layout.Execute(&page, struct {
		Repository string
		Report     *statusReport
	}{repository, report})
	if err != nil {
		return err
	}
	if file == standardOutput {
		_, err := page.WriteTo(stdout)
		return err
	}
	return replaceFile(file, page.Bytes())
}
