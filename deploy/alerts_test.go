package deploy_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each series is healthy for its first hour, and then goes wrong.
const troubledSeries = `
    input_series:
      - {series: 'up{job="testplan"}', values: 1x60 0x120}
      - {series: testplan_database_up, values: 1x60 0x120}
      - {series: 'testplan_deliveries_total{code="202"}', values: 0+1x60 60x120}
      - {series: 'testplan_deliveries_total{code="401"}', values: 0+1x180}
      - {series: 'testplan_deliveries_total{code="503"}', values: 0x60 0+1x120}
      - {series: testplan_queue_age_seconds, values: 5x60 900x120}
      - {series: testplan_queue_failing, values: 0x60 1x120}
      - {series: 'testplan_time_to_check_seconds_bucket{le="600"}', values: 0+1x60 60x120}
      - {series: 'testplan_time_to_check_seconds_bucket{le="1800"}', values: 0+1x180}
      - {series: 'testplan_time_to_check_seconds_bucket{le="+Inf"}', values: 0+1x180}
      - {series: testplan_last_sweep_timestamp_seconds, values: 0+60x60 3600x120}
      - {series: 'testplan_github_rate_limit_remaining{installation="1"}', values: 4000x60 10x120}
      - {series: testplan_model_outages_total, values: 0x60 0+1x120}
      - {series: testplan_model_tokens_total, values: 0+1000x60 60000+100000x120}
`

func TestEveryAlertFiresOnTroubleAndOnlyThen(t *testing.T) {
	rules, err := filepath.Abs("prometheus/alerts.yml")
	if err != nil {
		t.Fatal(err)
	}
	var test strings.Builder
	fmt.Fprintf(&test, "rule_files: [%q]\ntests:\n  - interval: 1m%s    promql_expr_test:\n", rules, troubledSeries)
	test.WriteString("      - {expr: ALERTS, eval_time: 59m, exp_samples: []}\n")
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(read(t, rules), -1) {
		fmt.Fprintf(&test, `      - {expr: 'count(ALERTS{alertname="%s",alertstate="firing"})', eval_time: 3h, exp_samples: [{labels: "{}", value: 1}]}`+"\n", alert[1])
	}
	expect(t, run(t, command(t, "promtool", "test", "rules", write(t, t.TempDir(), "test.yml", test.String()))), "SUCCESS")
}
