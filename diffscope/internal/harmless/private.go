package harmless

import (
	"context"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	languages "github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// calledByName holds the private names that a runtime looks for.
var calledByName = strings.Fields(`init main readObject writeObject readObjectNoData readResolve writeReplace
	serialVersionUID serialPersistentFields finalize constructor`)

var printsFields = regexp.MustCompile(`[SF]printf\(.*%[+#]v`)

// mayBePrivate reports whether an atom is a name that this project could own.
func (f *Form) mayBePrivate(i int) bool {
	a := f.atoms[i]
	if a.Kind != syntax.Ident || a.meaning != "" || slices.Contains(calledByName, a.Text) {
		return false
	}
	if f.file.Language == syntax.Go {
		return types.Universe.Lookup(a.Text) == nil
	}
	// A member of some other object may be a library's, with the same name by chance.
	before := f.file.Tokens.Between(0, int(a.Offset))
	last := len(before) - 1
	if last < 1 || !isSelector(before[last].Text) {
		return true
	}
	return slices.Contains([]string{"self", "this", "Self", "cls"}, before[last-1].Text) &&
		slices.ContainsFunc(f.file.Symbols, func(s *syntax.Symbol) bool {
			return s.Name == a.Text && (s.Owner != "" || before[last].Text == "::")
		})
}

// Renamed is a file whose proof rests on renames.
type Renamed struct {
	Before, After *Form
	Renames       map[string]string
}

// Private reports whether the renames of a change are one consistent renaming of private things:
// each old name is declared private and is gone, and each new name is new.
func Private(ctx context.Context, files []Renamed, base, head *source.Tree) bool {
	renames, origins := map[string]string{}, map[string]string{}
	for _, file := range files {
		for old, now := range file.Renames {
			if renames[old] != "" && renames[old] != now || origins[now] != "" && origins[now] != old {
				return false
			}
			renames[old], origins[now] = now, old
		}
	}
	for old, now := range renames {
		users := slices.DeleteFunc(slices.Clone(files), func(file Renamed) bool { return file.Renames[old] == "" })
		if !declaredPrivate(users, old, now) || mentioned(ctx, head, old, users) || mentioned(ctx, base, now, users) {
			return false
		}
	}
	return true
}

// declaredPrivate needs a declaration in each file, or in Go in each folder, as a private name reaches no further.
func declaredPrivate(users []Renamed, old, now string) bool {
	declared := map[string]bool{}
	for _, file := range users {
		if file.After.file.Language == syntax.Python && strings.HasPrefix(old, "__") != strings.HasPrefix(now, "__") {
			return false // inside a class, only one of them is mangled
		}
		for form, name := range map[*Form]string{file.Before: old, file.After: now} {
			for _, symbol := range form.file.Symbols {
				if symbol.Name != name {
					continue
				}
				escapes := func(user Renamed) bool { return user.After.handsOn(now) }
				if !form.hidden(symbol) || symbol.Callable() && slices.ContainsFunc(users, escapes) {
					return false
				}
				declared[form.privateScope()] = true
			}
		}
	}
	return !slices.ContainsFunc(users, func(file Renamed) bool { return !declared[file.Before.privateScope()] })
}

// handsOn reports whether a function is used other than by a call. Whoever gets it can read its name, and store it.
func (f *Form) handsOn(name string) bool {
	tokens, uses := f.file.Tokens, 0
	for i := 0; i+1 < len(tokens); i++ {
		if tokens[i].Text == name && tokens[i+1].Text != "(" && tokens[i+1].Text != "=" {
			uses++
		}
	}
	isCompiled := f.file.Language == syntax.Rust || f.file.Language.Family() == syntax.C
	return !isCompiled && (uses > 0 || tokens[len(tokens)-1].Text == name)
}

// reflection holds the words by which code reads names at run time.
var reflection = strings.Fields(`getattr globals eval exec inspect _getframe __dict__ reflect FuncForPC
	getStackTrace getDeclaredMethods __func__ __FUNCTION__ __PRETTY_FUNCTION__ type_name type_name_of_val`)

func (f *Form) readsNames() bool { return slices.ContainsFunc(reflection, f.file.Tokens.Has) }

// privateScope is the file or folder within which a private name is known.
func (f *Form) privateScope() string {
	if f.file.Language == syntax.Go {
		return path.Dir(f.path)
	}
	return f.path
}

// hidden reports whether nothing outside the code can know a symbol's name. A type's name goes wherever its values
// do. Outside Go, serializers read private fields, and a base class may call a private method.
func (f *Form) hidden(symbol *syntax.Symbol) bool {
	switch language := f.file.Language; {
	case symbol.Public || len(symbol.Attributes) > 0 || symbol.Kind == syntax.Type || f.readsNames():
		return false
	case symbol.Abstract && language != syntax.Go && language.Family() != syntax.C:
		return false
	case language == syntax.Go:
		return symbol.Kind != syntax.Field || !printsFields.MatchString(f.file.Source)
	case slices.Contains(symbol.Modifiers, "native"):
		return false
	case symbol.Owner == "" && strings.HasPrefix(path.Ext(f.path), ".h"):
		return false // whoever includes a header can use all of it
	case symbol.Owner == "":
		return true
	case (language == syntax.Java || language.Family() == syntax.JavaScript) &&
		!slices.Contains(symbol.Modifiers, "private") && !strings.HasPrefix(symbol.Name, "#"):
		return false // whoever holds the object can call it, and a subclass can override it
	case language == syntax.Java || language == syntax.Rust:
		return symbol.Callable() || language == syntax.Java && symbol.Kind == syntax.Constant
	}
	return symbol.Callable() && slices.ContainsFunc(f.file.Symbols, func(owner *syntax.Symbol) bool {
		return owner.Name == symbol.Owner && owner.Kind == syntax.Type && len(owner.Supers) == 0
	})
}

// mentioned is true on any doubt. Strings count, since code can be reached by its name.
func mentioned(ctx context.Context, tree *source.Tree, name string, users []Renamed) bool {
	language := users[0].After.file.Language
	holders, err := tree.Mentions(ctx, source.Query{Names: []string{name}, Language: language})
	if err != nil {
		return true
	}
	// Settings and scripts can name the functions of Python and Java, and assembly those of Go.
	outside, err := tree.Search(ctx, source.Search{Patterns: []string{name}, Words: true, Keep: func(file string) bool {
		isNamed := language == syntax.Python || language == syntax.Java || path.Ext(file) == ".s"
		return isNamed && languages.Of(file) == "" && tree.Role(file).Ships()
	}})
	return err != nil || len(outside) > 0 || slices.ContainsFunc(holders[name], func(holder string) bool {
		if text, _ := tree.Read(holder); strings.Contains(text, `"`+name+`"`) && language == syntax.Java {
			return true
		}
		return slices.ContainsFunc(users, func(file Renamed) bool {
			if language == syntax.Go {
				return path.Dir(holder) == file.After.privateScope()
			}
			// Python's privacy is a convention, and Rust's reaches into the modules below.
			return holder == file.After.path || language == syntax.Python || language == syntax.Rust
		})
	})
}
