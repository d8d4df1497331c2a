package harmless

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	loggers = words.Of("log logger logging lg slog klog glog console tracing zap logrus spdlog syslog")
	levels  = words.Of(`
		trace tracef debug debugf debugw debugln info infof infow infoln infos notice noticef warn warnf warnw warnln
		warning warningf error errorf errorw errorln errors exception print printf println
		debugcontext infocontext warncontext errorcontext fine finer finest severe verbose`)
	// printfLevels mean logging on any receiver.
	printfLevels = words.Of("tracef debugf infof noticef warnf warningf errorf")
	fatalLevels  = words.Of("fatal fatalf panic panicf critical")
	levelWords   = words.Of("trace debug verbose info notice warn warning err error")
	// stopWords mark a C logger or level that does not come back.
	stopWords = words.Of("fatal panic exit abort die return goto throw raise crash fail")
	// fieldMakers name a value for a structured log.
	fieldMakers = words.Of(`
		str string strings stringer int uint float bool dur duration time err error namederror any interface object
		reflect binary bytes bytestring hex`)
	// decorators return the logger with more context.
	decorators = words.Of(`
		with* v named sugar ctx child bind caller stack atdebug atinfo atwarn atwarning aterror atsevere atfine`)
	// senders end a chain that has chosen its level.
	senders = words.Of("msg msgf log")
)

// isLogCall is strict, since in a database `log` is as often stored data as it is messages for people.
func isLogCall(language syntax.Language, call *syntax.Node) bool {
	name := call.Name
	switch {
	case len(call.Target) > 0:
		receiver, levelled := undecorated(call.Target)
		if senders.Is(name) {
			return levelled && (loggers.Ends(receiver) || receiver == "level") ||
				name == "log" && (receiver == "console" || strings.EqualFold(strings.Trim(receiver, "_"), "logger"))
		}
		return loggers.Ends(receiver) && (levels.Is(name) || fatalLevels.Is(name)) ||
			language == syntax.Go && printfLevels.Is(name) && receiver != "status"
	case language == syntax.Rust:
		isMacro := len(call.Tokens) > 1 && call.Tokens[1].Text == "!"
		return isMacro && levels.Is(name) && !strings.HasPrefix(name, "print")
	case language.Family() != syntax.C:
		return false
	}
	level := call.Args[0].Key()
	isName := len(call.Args[0]) == 1 && call.Args[0][0].Kind == syntax.Ident
	hasLevel := isName && level == strings.ToUpper(level) && levelWords.In(level)
	if name == "elog" {
		return hasLevel && level != "ERROR" // which in PostgreSQL ends the transaction
	}
	return (loggers.In(name) || strings.HasPrefix(name, "pr_")) && (levelWords.In(name) || hasLevel)
}

// undecorated names what a chain such as log.Info().Str("k", v) starts from, and says whether it chose a level.
func undecorated(target syntax.Tokens) (receiver string, levelled bool) {
	for len(target) > 0 && target[len(target)-1].Text == ")" {
		open := len(target) - 1
		for depth := 1; depth > 0 && open > 0; {
			open--
			depth -= nesting(target[open])
		}
		if open < 3 || !isSelector(target[open-2].Text) {
			break
		}
		link := target[open-1].Text
		if !decorators.Is(link) && !fieldMakers.Is(link) && !levels.Is(link) && !fatalLevels.Is(link) {
			break
		}
		target, levelled = target[:open-2], levelled || levelWords.In(link) || fatalLevels.Is(link)
	}
	return target.LastName(), levelled
}

// nesting is 1 for an opening bracket and -1 for a closing one.
func nesting(token syntax.Token) int {
	switch {
	case token.Kind != syntax.Punct:
	case strings.Contains("([{", token.Text):
		return 1
	case strings.Contains(")]}", token.Text):
		return -1
	}
	return 0
}

// onlyPrints reports whether a log call is sure to do nothing else, so that it may come and go.
func onlyPrints(language syntax.Language, call *syntax.Node) bool {
	switch {
	case fatalLevels.Is(call.Name) || call.Target.Has("("):
		return false
	case len(call.Target) > 0:
		// An Errorf of something else may record a failure.
		return loggers.Ends(call.Target.LastName()) || !strings.EqualFold(call.Name, "errorf")
	case language.Family() == syntax.C:
		return (loggers.Ends(call.Name) || levelWords.Ends(call.Name)) && !stopWords.In(call.Name) &&
			!stopWords.Among(call.Args[0])
	}
	return true
}

// streamedLog reads the statement that tokens start with, if it is like LOG(INFO) << "text" << n;
func streamedLog(tokens syntax.Tokens) (call logCall, ok bool) {
	name := tokens[0].Text
	if !strings.Contains(name, "LOG") || tokens[0].Kind != syntax.Ident {
		return call, false
	}
	head := 1 + tokens[1:].Bracketed()
	if head == 1 || head == len(tokens) || tokens[head].Text != "<<" ||
		!strings.HasSuffix(name, "VLOG") && !levelWords.Among(tokens[:head]) {
		return call, false
	}
	call.kept = slices.Clone(tokens[:head])
	for i, depth := head, 0; i < len(tokens) && depth >= 0; i++ {
		token, past := tokens[i], i+1
		for past < len(tokens) && tokens[past].Kind == syntax.String {
			past++
		}
		depth += nesting(token)
		isWording := past > i+1 && past < len(tokens) && (tokens[past].Text == "<<" || tokens[past].Text == ";")
		switch {
		case depth != 0 || token.Kind != syntax.Punct:
		case token.Text == ";":
			call.tokens, call.end = tokens[:i+1], token.End()
			return call, true
		case token.Text == "<<" && isWording:
			i = past - 1
			continue
		case !slices.Contains([]string{"<<", ".", "->", "::", ")", "]", "*", "+", "-", "/"}, token.Text):
			return call, false // what follows may be another stream
		}
		call.kept = append(call.kept, token)
	}
	return call, false
}
