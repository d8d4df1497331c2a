package gitcache

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/git"
)

// fetchRequest is what one call of Fetch asks for.
type fetchRequest struct {
	remote Remote
	refs   []string
	commit string
}

type fetched struct {
	repo *git.Repo
	tips map[string]string
}

var (
	// fullRef keeps out whatever has a meaning in a refspec. Git refuses the other bad names.
	fullRef  = regexp.MustCompile(`^refs/[^\x00-\x20\x7f:*^]+$`)
	commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

func (want fetchRequest) validate() error {
	for _, ref := range want.refs {
		if !fullRef.MatchString(ref) {
			return fmt.Errorf("%q is not the full name of a ref", ref)
		}
	}
	if want.commit != "" && !commitID.MatchString(want.commit) {
		return fmt.Errorf("%q is not the id of a commit", want.commit)
	}
	return nil
}

// localName is where a ref is kept. Being a hash, it collides with no other on any file system.
func localName(ref string) string {
	sum := sha256.Sum256([]byte(ref))
	return fmt.Sprintf("refs/fetched/%x/tip", sum[:10])
}

// update brings what is asked for into a copy, within the bounds.
func (c *Cache) update(ctx context.Context, target *clone, want fetchRequest) (fetched, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout, errTimeout)
	defer cancel()
	repo := git.Bare(target.dir)
	if err := c.maintain(ctx, target, repo); err != nil {
		return fetched{}, err
	}
	growing, stop := whileSmall(ctx, target.dir, c.options.RepositoryBytes)
	tips, err := want.fetchInto(growing, repo)
	stop()
	if err != nil {
		removeUnfinished(target.dir)
	}
	size := sizeOf(packDir(target.dir))
	c.mu.Lock()
	target.bytes = size
	c.mu.Unlock()
	if err == nil && size > c.options.RepositoryBytes {
		err = ErrTooLarge
	}
	return fetched{repo: repo, tips: tips}, err
}

func (want fetchRequest) fetchInto(ctx context.Context, repo *git.Repo) (map[string]string, error) {
	tips, err := want.fetchRefs(ctx, repo)
	if err != nil || want.commit == "" || slices.Contains(slices.Collect(maps.Values(tips)), want.commit) {
		return tips, err
	}
	if _, err := repo.Resolve(ctx, want.commit); err == nil {
		return tips, nil
	}
	// A pull request's ref can trail its head.
	return tips, want.remote.fetch(ctx, repo, "+"+want.commit+":"+localName("commit"))
}

func (want fetchRequest) fetchRefs(ctx context.Context, repo *git.Repo) (map[string]string, error) {
	tips := map[string]string{}
	if len(want.refs) == 0 {
		return tips, nil
	}
	var refspecs []string
	asked := map[string]string{}
	for _, ref := range want.refs {
		// Unlike a name, a pattern may match nothing, and is then pruned.
		refspecs = append(refspecs, "+"+ref+"*:"+localName(ref)+"*")
		asked[localName(ref)] = ref
	}
	if err := want.remote.fetch(ctx, repo, refspecs...); err != nil {
		return nil, err
	}
	list := []string{"for-each-ref", "--format=%(refname) %(objectname)"}
	out, err := repo.Run(ctx, slices.AppendSeq(list, maps.Keys(asked))...)
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) == 2 && asked[fields[0]] != "" {
			tips[asked[fields[0]]] = fields[1]
		}
	}
	return tips, err
}

// fetch tries a second token if the first is rejected.
func (r Remote) fetch(ctx context.Context, repo *git.Repo, refspecs ...string) error {
	for rejected := ""; ; {
		token, err := r.Token(ctx, rejected)
		if err != nil {
			return err
		}
		cmd := repo.Command(ctx, slices.Concat([]string{
			"-c", "http.followRedirects=false",
			// A pack arrives whole or not at all, so a commit that is there has all of its objects.
			"-c", "fetch.unpackLimit=1",
			"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-auto-gc",
			"--no-write-fetch-head", "--end-of-options", r.URL,
		}, refspecs)...)
		cmd.Env = slices.Concat(cmd.Env, r.network(), r.credentials(token))
		killWithChildren(cmd)
		_, err = git.Output(ctx, cmd)
		if rejected != "" || !isRejected(err) {
			return err
		}
		rejected = token
	}
}

// credentials give git the token for this one address, without a process argument or a file.
func (r Remote) credentials(token string) []string {
	return []string{
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=http." + r.URL + ".extraHeader",
		"GIT_CONFIG_VALUE_0=Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)),
	}
}

// network gives git the proxy and the certificates that Go's own client takes from the environment.
func (r Remote) network() (env []string) {
	if address, err := url.Parse(r.URL); err == nil {
		if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: address}); proxy != nil {
			env = append(env, address.Scheme+"_proxy="+proxy.String())
		}
	}
	for ours, gits := range map[string]string{"SSL_CERT_FILE": "GIT_SSL_CAINFO", "SSL_CERT_DIR": "GIT_SSL_CAPATH"} {
		if value := os.Getenv(ours); value != "" {
			env = append(env, gits+"="+value)
		}
	}
	return env
}
