package signal

import (
	"path"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/schema"
)

var (
	formatIncompatible = &Rule{
		ID: "format-incompatible", Weight: strong,
		Pitfalls: []string{"mixed-version"},
		Why:      "During an upgrade or a rollback, each version reads what the other has written.",
	}
	tableChanged = &Rule{
		ID: "table-changed", Weight: fair,
		Pitfalls: []string{"schema-migration", "mixed-version"},
		Why:      "Existing rows, and the previous release while it still runs, have the table's old shape.",
	}
	missingBackfill = &Rule{
		ID: "constraint-without-backfill", Weight: strong,
		Pitfalls: []string{"schema-migration"},
		Why: "The migration passes on an empty database and fails on one that holds rows which break the new " +
			"constraint.",
	}
	migrationBlocks = &Rule{
		ID: "migration-blocks-writes", Weight: fair,
		Pitfalls: []string{"schema-migration", "head-of-line-block"},
		Why:      "The statement locks the table for as long as it takes to scan it.",
	}
	settingChanged = &Rule{
		ID: "setting-changed", Weight: fair,
		Pitfalls: []string{"config-default"},
		Why:      "Installations that take the shipped value change behaviour without anyone asking for it.",
	}

	formatRules = []*Rule{formatIncompatible, tableChanged, missingBackfill, migrationBlocks, settingChanged}
)

// ForHazard returns the rule that reports a change of format, or nil for one that both versions can cope with.
func ForHazard(file string, hazard schema.Hazard) *Rule {
	if hazard == schema.Incompatible && strings.EqualFold(path.Ext(file), ".sql") {
		return tableChanged
	}
	return map[schema.Hazard]*Rule{
		schema.Incompatible:  formatIncompatible,
		schema.NeedsBackfill: missingBackfill,
		schema.BlocksWrites:  migrationBlocks,
		schema.NewDefault:    settingChanged,
	}[hazard]
}
