package schema

import (
	"regexp"
	"slices"
	"strings"
)

const sqlName = "([\\w.\"`]+)"

func sqlPattern(pattern string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.ReplaceAll(pattern, "NAME_", sqlName))
}

var (
	alterTable  = sqlPattern(`^alter table (?:if exists )?(?:only )?NAME_ (.*)`)
	createTable = sqlPattern(`^create (?:\w+ )?table (?:if not exists )?NAME_ ?(?:\((.*)\))?`)
	createIndex = sqlPattern(`^create (unique )?index (concurrently )?.*?\bon (?:only )?NAME_`)
	dropObject  = sqlPattern(`^drop (table|type|function|view|index|trigger) (?:concurrently )?(?:if exists )?NAME_`)
	otherObject = sqlPattern(`^(?:create(?: or replace)?|alter) (type|function|view|trigger|procedure) NAME_`)
	updateTable = sqlPattern(`^(?:update|delete from) (?:only )?NAME_ (.*)`)
	setsNotNull = sqlPattern(`^(?:alter (?:column )?NAME_ set|modify (?:column )?NAME_ .*) not null`)
	addsColumn  = sqlPattern(`^add (?:column )?(?:if not exists )?NAME_ (.*)`)
	notNull     = sqlPattern(`\bnot null\b`)
	fillsItself = sqlPattern(`\b(default|generated|\w*serial|auto_increment)\b`)
	constraint  = sqlPattern(`^(?:add )?(constraint|unique|primary key|foreign key|check)\b`)
)

// alterations are the ALTER TABLE clauses whose effect needs no context. The first match decides.
var alterations = []struct {
	clause *regexp.Regexp
	hazard Hazard
	effect string
}{
	{sqlPattern(`^add .*\bnot valid$`), Compatible, "new constraint on new rows: old writers may break it"},
	{constraint, NeedsBackfill, "new constraint: the migration fails if an existing row breaks it"},
	{
		sqlPattern(`^drop (?:constraint|index|key|primary|foreign)\b`), Compatible,
		"constraint dropped: old code may still rely on it",
	},
	{
		sqlPattern(`^drop (?:column )?(?:if exists )?NAME_`), Incompatible,
		"column dropped: old code that reads or writes it fails",
	},
	{sqlPattern(`^rename to\b`), Incompatible, "table renamed: old code uses the former name"},
	{sqlPattern(`^(?:rename|change) (?:column )?NAME_`), Incompatible, "column renamed: old code uses the former name"},
	{
		sqlPattern(`^alter (?:column )?NAME_ (?:set|drop) default`), NewDefault,
		"default changed for new rows; existing rows keep their value",
	},
	{
		sqlPattern(`^alter (?:column )?NAME_ drop not null`), Incompatible,
		"may now be NULL, which old readers do not expect",
	},
	{
		sqlPattern(`^(?:alter|modify) (?:column )?NAME_`), Incompatible,
		"type changed: rows are rewritten under a lock, and old code expects the former type",
	},
}

// migration follows one file's statements in order, since a backfill only counts before its constraint.
type migration struct {
	changes
	created    map[string]bool
	backfills  map[string][]string // by table, the rest of each UPDATE or DELETE
	oldColumns map[string][]column
}

type column struct{ name, definition string }

func compareSQL(path, before, after string) []Change {
	m := migration{changes{kind: Disk}, map[string]bool{}, map[string][]string{}, map[string][]column{}}
	known := map[string]bool{}
	for _, s := range splitStatements(before, "--", ";") {
		known[strings.ToLower(s.text)] = true
		if match := createTable.FindStringSubmatch(s.text); match != nil {
			m.oldColumns[unquote(match[1])] = columns(match[2])
		}
	}
	for _, s := range splitStatements(withoutRollback(path, after), "--", ";") {
		if match := updateTable.FindStringSubmatch(s.text); match != nil {
			m.backfills[unquote(match[1])] = append(m.backfills[unquote(match[1])], match[2])
		} else if !known[strings.ToLower(s.text)] {
			m.read(s)
		}
	}
	return m.list
}

var rollbackMarker = regexp.MustCompile(`(?im)^--\s*(\+(goose|migrate) down|migrate:down)`)

// withoutRollback drops the part that undoes a migration, whose drops are no news.
func withoutRollback(path, text string) string {
	if strings.HasSuffix(path, "down.sql") {
		return ""
	}
	if at := rollbackMarker.FindStringIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

func (m *migration) read(s statement) {
	if match := createTable.FindStringSubmatch(s.text); match != nil {
		m.create(unquote(match[1]), match[2], s.line)
	} else if match := alterTable.FindStringSubmatch(s.text); match != nil && !m.created[unquote(match[1])] {
		for _, clause := range splitStatements(match[2], "--", ",") {
			m.alter(unquote(match[1]), clause.text, s.line)
		}
	} else if match := createIndex.FindStringSubmatch(s.text); match != nil && !m.created[unquote(match[3])] {
		switch table := unquote(match[3]); {
		case match[1] != "":
			m.add(table, s.line, NeedsBackfill,
				"new unique index: the migration fails if existing rows hold duplicates")
		case match[2] == "":
			m.add(table, s.line, BlocksWrites, "index built without CONCURRENTLY: writes may wait until it is done")
		default:
			m.add(table, s.line, Compatible, "index built concurrently: a failure leaves it invalid")
		}
	} else if match := dropObject.FindStringSubmatch(s.text); match != nil {
		m.add(unquote(match[2]), s.line, Incompatible,
			"%s dropped: old code may still use it", strings.ToLower(match[1]))
	} else if match := otherObject.FindStringSubmatch(s.text); match != nil {
		m.add(unquote(match[2]), s.line, Compatible,
			"%s defined anew: old code meets the new definition", strings.ToLower(match[1]))
	}
}

func (m *migration) create(table, body string, line int) {
	old, existed := m.oldColumns[table]
	if !existed {
		m.created[table] = true
		m.add(table, line, Compatible, "new table: new code fails until the migration has run")
		return
	}
	now := columns(body)
	for _, c := range now {
		at := slices.IndexFunc(old, func(o column) bool { return o.name == c.name })
		if at < 0 {
			m.add(table+"."+c.name, line, Compatible,
				"new column in the table's definition: existing databases lack it until migrated")
		} else if !strings.EqualFold(old[at].definition, c.definition) {
			m.add(table+"."+c.name, line, Incompatible,
				"was `%s`, now `%s`: existing databases keep the former until migrated",
				old[at].definition, c.definition)
		}
	}
	for _, o := range old {
		if !slices.ContainsFunc(now, func(c column) bool { return o.name == c.name }) {
			m.add(table+"."+o.name, line, Incompatible,
				"column left out of the table's definition: old code still uses it")
		}
	}
}

func (m *migration) alter(table, clause string, line int) {
	if match := setsNotNull.FindStringSubmatch(clause); match != nil {
		name := unquote(match[1] + match[2])
		if m.backfilled(table, name) {
			m.add(table+"."+name, line, Compatible, "NOT NULL after a backfill: old writers that store NULL now fail")
		} else {
			m.add(table+"."+name, line, NeedsBackfill,
				"NOT NULL without a backfill: the migration fails if any existing row holds NULL")
		}
		return
	}
	if match := addsColumn.FindStringSubmatch(clause); match != nil && !constraint.MatchString(clause) {
		name := table + "." + unquote(match[1])
		if notNull.MatchString(match[2]) && !fillsItself.MatchString(match[2]) {
			m.add(name, line, NeedsBackfill,
				"new NOT NULL column without a default: the migration fails on a table that has rows")
		} else {
			m.add(name, line, Compatible, "new column, which existing rows and old writers leave at its default")
		}
		return
	}
	for _, a := range alterations {
		if match := a.clause.FindStringSubmatch(clause); match != nil {
			if len(match) > 1 && a.clause != constraint {
				table += "." + unquote(match[1])
			}
			m.add(table, line, a.hazard, "%s", a.effect)
			return
		}
	}
}

func (m *migration) backfilled(table, name string) bool {
	fills := regexp.MustCompile("(?i)\\b" + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + "[\"`]? ?(=|is null)")
	return slices.ContainsFunc(m.backfills[table], fills.MatchString)
}

func columns(body string) []column {
	var all []column
	for _, s := range splitStatements(body, "--", ",") {
		if name, definition, ok := strings.Cut(s.text, " "); ok && !constraint.MatchString(s.text) {
			all = append(all, column{unquote(name), definition})
		}
	}
	return all
}

func unquote(name string) string {
	return strings.ToLower(strings.NewReplacer(`"`, "", "`", "").Replace(name))
}
