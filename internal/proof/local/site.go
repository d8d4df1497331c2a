package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/digest"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/sandbox"
	"github.com/testplan/testplan/internal/proof/tool"
)

// prepareTimeout bounds each step before the test. A first build can take many minutes.
const prepareTimeout = time.Hour

// These are in a site's folder.
const (
	treeFolder  = "tree"
	cacheFolder = "cache"
	tempFolder  = "tmp"
	stateName   = "state.json"
)

// reportFile is under a site's cache.
const reportFile = tool.ScratchDir + "/report"

// site is where one side runs. It shares no folder with the other side. Even Go's caches are apart, since Go does not
// check an entry against its address, and a test could write its own code there.
type site struct {
	Options
	side                       proof.Side
	tree                       *tree
	work, cache, temp, goCache sandbox.Folder
	// prepared holds how each script before a test ended, with the files that the tree has at present.
	prepared map[string]tool.Raw
	// badFetch is set while the last test went on after a fetch that failed.
	badFetch *proof.Run
	// unwritten is why the tree is incomplete. No later request may run in it.
	unwritten error
}

// siteDir keeps the two modes apart. Builds hold the paths that they saw, and what confined code
// left in a cache must not run later without the sandbox.
func siteDir(repoDir string, side proof.Side, confined bool) string {
	if confined {
		return filepath.Join(repoDir, string(side))
	}
	return filepath.Join(repoDir, string(side)+"-host")
}

func newSite(repoDir string, side proof.Side, at commit, options Options) *site {
	dir := siteDir(repoDir, side, options.Sandbox.Confined())
	s := &site{
		Options: options, side: side, tree: newTree(dir, at), prepared: map[string]tool.Raw{},
		cache:   sandbox.Folder{Path: filepath.Join(dir, cacheFolder), Inside: "/testplan/cache"},
		temp:    sandbox.Folder{Path: filepath.Join(dir, tempFolder), Inside: "/tmp"},
		goCache: sandbox.Folder{Path: filepath.Join(dir, "go"), Inside: "/testplan/go"},
	}
	s.work = sandbox.Folder{Path: s.tree.dir, Inside: "/testplan/tree"}
	return s
}

// run adds this side's runs to a result.
func (s *site) run(ctx context.Context, request proof.Request, result *proof.Result) error {
	runs := result.On(s.side)
	recipe, err := tool.For(s.tree.files, s.side, result.Test, request, s.Settings)
	if err == nil {
		err = s.Sandbox.Need(ctx, recipe.Programs...)
	}
	if result.Command == "" {
		result.Command = recipe.Command
	}
	if err != nil {
		*runs = append(*runs, tool.Refusal(err))
		return nil
	}
	if s.unwritten == nil {
		s.unwritten = s.lay(ctx, request)
	}
	if s.unwritten != nil {
		return fmt.Errorf("writing the tree of the %s: %w", s.side, s.unwritten)
	}
	obstacle, err := s.prepare(ctx, recipe)
	if obstacle != nil {
		*runs = append(*runs, s.withBadFetch(*obstacle))
	}
	if obstacle != nil || err != nil {
		return err
	}
	for i := range request.Times {
		name := cmp.Or(result.Test.Name, result.Test.Path) // Both would not fit a terminal's line.
		s.Progress(fmt.Sprintf("%s: run %d of %d of %s", s.side, i+1, request.Times, name))
		raw, err := s.step(ctx, recipe, tool.Test)
		if err != nil {
			return err
		}
		run := s.withBadFetch(s.read(recipe, raw))
		*runs = append(*runs, run)
		if !run.Ran() {
			break
		}
	}
	return nil
}

// lay makes the tree hold the commit and the request's files.
func (s *site) lay(ctx context.Context, request proof.Request) error {
	overlay := request.Overlay(s.side)
	if s.tree.root != nil {
		changed, err := s.tree.lay(ctx, overlay)
		if changed { // Set-up may compile too, so it has to see each new file and fix.
			clear(s.prepared)
		}
		return err
	}
	s.Progress(fmt.Sprintf("%s: checking out %.7s", s.side, s.tree.id))
	for _, dir := range []string{s.cache.Path, s.goCache.Path} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if len(s.Settings.Setup)+len(s.Settings.Commands)+len(s.Settings.Services) > 0 {
		s.Sandbox.NeedAll(ctx)
	}
	return s.tree.open(ctx, digest.Of(fmt.Sprint(s.Settings)), overlay)
}

// prepare takes the steps before the test that are not yet taken. It returns the run of a test that cannot go on.
func (s *site) prepare(ctx context.Context, recipe tool.Recipe) (*proof.Run, error) {
	s.badFetch = nil
	for _, step := range []tool.Step{tool.Fetch, tool.Setup, tool.Build} {
		script := recipe.Scripts[step]
		if script == "" || step == tool.Fetch && s.tree.state.Fetched[digest.Of(script)] == s.toolchain(recipe) {
			continue
		}
		raw, done := s.prepared[script]
		if !done {
			var err error
			raw, err = s.prepareAnew(ctx, recipe, step)
			if err != nil {
				return nil, err
			}
			s.prepared[script] = raw
		}
		switch {
		case raw.ExitCode == 0:
		case step == tool.Fetch && recipe.Scripts[tool.Setup] != "": // Set-up may get what this step could not.
			s.badFetch = new(s.read(recipe, raw))
		default:
			return new(s.read(recipe, raw)), nil
		}
	}
	return nil, nil
}

// withBadFetch starts the reason why a test could not run with the fetch that failed before, which is its likely cause.
func (s *site) withBadFetch(run proof.Run) proof.Run {
	isStuck := run.Status == proof.Unready || run.Status == proof.Unbuilt
	if isStuck && s.badFetch != nil && s.badFetch.Status == proof.Unready {
		run.Message = s.badFetch.Message + "\nAfter that: " + run.Message
	}
	return run
}

// toolchain names the programs that a recipe would run. What one version has installed may not suit another.
func (s *site) toolchain(recipe tool.Recipe) string {
	return fmt.Sprint(s.Sandbox.Locate(recipe.Programs...))
}

var doing = map[tool.Step]string{
	tool.Fetch: "fetching dependencies for", tool.Setup: "setting up for", tool.Build: "building",
}

func (s *site) prepareAnew(ctx context.Context, recipe tool.Recipe, step tool.Step) (tool.Raw, error) {
	s.Progress(fmt.Sprintf("%s: %s %s", s.side, doing[step], recipe.Test.Path))
	before := s.tree.untracked()
	delete(s.tree.state.Fetched, digest.Of(recipe.Scripts[step]))
	raw, err := s.step(ctx, recipe, step)
	if err != nil {
		return raw, err
	}
	s.tree.noteProducts(before)
	if step == tool.Fetch && raw.ExitCode == 0 {
		s.tree.state.Fetched[digest.Of(recipe.Scripts[step])] = s.toolchain(recipe)
	}
	return raw, nil
}

// step runs one script with an empty temporary folder, and collects its report.
func (s *site) step(ctx context.Context, recipe tool.Recipe, step tool.Step) (tool.Raw, error) {
	cache, err := os.OpenRoot(s.cache.Path)
	if err != nil {
		return tool.Raw{}, err
	}
	defer cache.Close()
	err = errors.Join(
		cache.MkdirAll("home", 0o700), cache.RemoveAll(reportFile),
		removeAll(s.temp.Path), os.Mkdir(s.temp.Path, 0o700),
	)
	if err != nil {
		return tool.Raw{}, err
	}
	command := sandbox.Command{
		Script: recipe.Scripts[step], Dir: s.Sandbox.Seen(s.work), Env: s.environment(),
		Folders: []sandbox.Folder{s.work, s.cache, s.temp, s.goCache},
		Network: step == tool.Fetch || step == tool.Setup || s.Settings.Network, Timeout: prepareTimeout,
	}
	if step == tool.Test {
		command.Timeout = recipe.Timeout
	}
	exit, err := s.Sandbox.Run(ctx, command)
	return tool.Raw{
		Step: step, ExitCode: exit.Code, TimedOut: exit.TimedOut, Took: exit.Took,
		Output: exit.Output, Report: readReport(cache),
	}, err
}

func (s *site) environment() []string {
	cache, goCache := s.Sandbox.Seen(s.cache), s.Sandbox.Seen(s.goCache)
	return []string{
		tool.CacheVar + "=" + cache, tool.ReportVar + "=" + path.Join(cache, reportFile),
		"HOME=" + cache + "/home", "TMPDIR=" + s.Sandbox.Seen(s.temp), "USER=testplan", "NO_COLOR=1",
		"GOCACHE=" + goCache + "/build", "GOMODCACHE=" + goCache + "/mod", "GOFLAGS=-modcacherw",
		"MAVEN_OPTS=-Duser.home=" + cache + "/home", "PIP_DISABLE_PIP_VERSION_CHECK=1",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(s.tree.dir),
	}
}

// readReport takes only a regular file, since the test could have left a link or a pipe in its place.
func readReport(cache *os.Root) []byte {
	if info, err := cache.Lstat(reportFile); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := cache.Open(reportFile)
	if err != nil {
		return nil
	}
	defer file.Close()
	report, _ := io.ReadAll(io.LimitReader(file, tool.MaxReport+1)) // part of a report is read as such
	return report
}

// read gives the run's paths from the root of the repository, since the tree will be gone.
func (s *site) read(recipe tool.Recipe, raw tool.Raw) proof.Run {
	run := recipe.Read(raw)
	for _, text := range []*string{&run.Message, &run.Trace, &run.Output} {
		for _, prefix := range []string{"file://", ""} {
			*text = strings.ReplaceAll(*text, prefix+s.Sandbox.Seen(s.work)+"/", "")
		}
	}
	return run
}

func (s *site) close() error {
	return errors.Join(s.tree.close(), sweepSite(filepath.Dir(s.tree.dir)))
}

// sweepSite removes all that lasts for only one run.
func sweepSite(dir string) error {
	return errors.Join(
		removeTree(dir), removeAll(filepath.Join(dir, tempFolder)),
		removeAll(filepath.Join(dir, cacheFolder, tool.ScratchDir)),
	)
}
