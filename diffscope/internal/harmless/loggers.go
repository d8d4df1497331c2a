package harmless

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	loggers = words.Of("log logger logging lg slog klog glog console tracing zap logrus spdlog syslog")
	// makers are the types, factories and libraries that show a name to be a logger.
	makers = words.Of(`
		logger sugaredlogger fieldlogger fluentlogger getlogger getlog newlogger createlogger loggerfactory logging lg
		stderr slog klog glog zap zerolog logrus hclog logr tracing pino winston bunyan loguru structlog`)
	// levels are the methods of a logger, and severities the words that name a macro or a constant for one.
	levels       = words.Of("trace* debug* info* notice* warn* error* exception print* fine* severe fatal* critical")
	severities   = words.Of("trace debug verbose info notice warn warning err error")
	printfLevels = words.Of("tracef debugf infof noticef warnf warningf errorf")
	// sinks mark code that hands its text to something other than a reader of logs.
	sinks = words.Of("write send reply respond append push put insert fprintf dprintf throw raise bail")
	// link matches a call that returns the logger with a level or with more context.
	link = regexp.MustCompile(`(?i)^(with\w*|v|named|sugar|ctx|child|bind|(at)?(trace|debug|info|warn|warning|error)|` +
		`str|int\d*|uint\d*|bool|dur|err|any)$`)
)

// loggerFinder tells which calls of a file go to a logger. It is strict, since in a database `log` is as often
// stored data as it is messages for people.
type loggerFinder struct {
	*Form
	project *source.Tree
	known   map[[2]string]bool
}

func (l loggerFinder) logs(ctx context.Context, call *syntax.Node) bool {
	receiver, name, language := undecorated(call.Target), call.Name, l.file.Language.Family()
	wrapper := language == syntax.Go && printfLevels.Is(name) && !loggers.Ends(receiver)
	var named bool
	switch {
	case receiver == "console": // its log and info are a program's output
		named = name == "warn" || name == "error" || name == "debug"
	case receiver != "":
		endsChain := name == "Msg" || name == "Msgf" || name == "log" && strings.EqualFold(receiver, "logger")
		named = wrapper || loggers.Ends(receiver) && (levels.Is(name) || endsChain)
	case language == syntax.Rust:
		named = call.Tokens[1].Text == "!" && severities.Is(name) && name != "err"
	case language == syntax.C:
		level := call.Args[0].Key()
		named = (loggers.In(name) || name == "elog" || strings.HasPrefix(name, "pr_")) && !sinks.In(name) &&
			(severities.In(name) || level == strings.ToUpper(level) && len(call.Args) > 1 && severities.In(level)) &&
			level != "ERROR" // which in PostgreSQL goes to the client
	}
	key := [2]string{receiver, name}
	if _, judged := l.known[key]; named && !judged {
		l.known[key] = (wrapper || l.declaredLogger(ctx, receiver, name)) && l.onlyLogs(ctx, receiver, name, wrapper)
	}
	return named && l.known[key]
}

// declaredLogger needs each declaration of a receiver to show a logger. With none in sight, as for an inherited
// field, only the customary names count.
func (l loggerFinder) declaredLogger(ctx context.Context, receiver, callee string) bool {
	name := cmp.Or(receiver, callee)
	for _, imported := range l.file.Imports {
		if imported.Name == name {
			parts := strings.FieldsFunc(imported.Path, isNotWord)
			return slices.ContainsFunc(parts, makers.Is) || slices.Contains(parts, "log")
		}
	}
	if receiver == "" {
		return true
	}
	texts := []string{l.file.Source}
	if l.file.Language == syntax.Go {
		texts = append(texts, l.holders(ctx, name)...)
	}
	declared := false
	for _, text := range texts {
		for _, declaration := range declarations(text, name, l.file.Language) {
			declared = slices.ContainsFunc(strings.FieldsFunc(declaration, isNotWord), makers.Is)
			if !declared {
				return false
			}
		}
		if declared {
			return true
		}
	}
	return loggers.Is(name)
}

// declarations returns the type or the value wherever a text gives one to a name.
func declarations(text, name string, language syntax.Language) (found []string) {
	pattern := `\bNAME\s*[:=]\s*([^=:\s].*)`
	switch language.Family() {
	case syntax.Go:
		pattern = `(?:^|var |[({,] ?)NAME(?:\s*:?= (.*)|\s+([*\w.]+)\s*(?:[,)=}]|//|$))`
	case syntax.Java, syntax.C:
		pattern = `([A-Z][\w<>]*)[\s*&]+NAME\s*[=;,)]`
	}
	declaration := regexp.MustCompile(strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(name)))
	for line := range strings.Lines(text) {
		if syntax.IndexWord(line, name) < 0 {
			continue
		}
		if match := declaration.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			found = append(found, strings.Join(match[1:], " "))
		}
	}
	return found
}

// holders reads the production files that have a name: in Go, those of this package alone.
func (l loggerFinder) holders(ctx context.Context, name string) (texts []string) {
	paths, _ := l.project.Mentions(ctx, source.Query{Names: []string{name}, Language: l.file.Language})
	for _, file := range paths[name] {
		if l.file.Language != syntax.Go || path.Dir(file) == path.Dir(l.path) {
			text, _ := l.project.Read(file) // it was just searched
			texts = append(texts, text)
		}
	}
	return texts
}

// onlyLogs looks at the project's own definitions of a callee. A wrapper needs one, which hands on to a logger.
func (l loggerFinder) onlyLogs(ctx context.Context, receiver, name string, wrapper bool) bool {
	if l.file.Language == syntax.Rust && receiver == "" {
		defines := func(text string) bool { return strings.Contains(text, "macro_rules! "+name+" ") }
		return !slices.ContainsFunc(l.holders(ctx, "macro_rules"), defines)
	}
	symbols := slices.Clone(l.file.Symbols)
	for _, declarer := range l.project.Declarers(ctx, l.file.Language, false, name) {
		folder := path.Dir(declarer.Path)
		if receiver == "" || wrapper && folder == path.Dir(l.path) || path.Base(folder) == receiver {
			if file, err := l.project.Parse(ctx, declarer.Path); err == nil {
				symbols = append(symbols, file.Symbols...)
			}
		}
	}
	symbols = slices.DeleteFunc(symbols, func(s *syntax.Symbol) bool { return s.Name != name || s.Abstract })
	return (len(symbols) > 0 || !wrapper) && !slices.ContainsFunc(symbols, func(s *syntax.Symbol) bool {
		return sinks.Among(s.Tokens) && !s.Tokens.Has("stderr") || wrapper && !loggers.Among(s.Tokens)
	})
}

// undecorated names what a chain such as log.Info().Str("k", v) starts from.
func undecorated(target syntax.Tokens) string {
	for i := 0; i+2 < len(target); i++ {
		if length := target[i+2:].Bracketed(); length > 0 && target[i].Selects() && link.MatchString(target[i+1].Text) {
			return undecorated(slices.Concat(target[:i], target[i+2+length:]))
		}
	}
	return target.LastName()
}
