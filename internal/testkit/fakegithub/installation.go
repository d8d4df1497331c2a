package fakegithub

import (
	"maps"
	"slices"
	"time"
)

// Installation is the App's presence in one organization.
type Installation struct {
	ID    int64
	Owner string

	s           *Server
	permissions map[string]string
	repos       []*Repo
	createdAt   time.Time
	suspendedAt time.Time
	usage       usage
}

// Install installs the App in an organization that has no repositories yet.
func (s *Server) Install(owner string) *Installation {
	defer s.lock()()
	return s.install(owner)
}

func (s *Server) install(owner string) *Installation {
	i := &Installation{
		ID: s.newID(), Owner: owner, s: s, permissions: maps.Clone(s.app.Permissions), createdAt: s.now(),
	}
	s.installations = append(s.installations, i)
	i.announce("created")
	return i
}

// Backdate makes the installation older.
func (i *Installation) Backdate(by time.Duration) {
	defer i.s.lock()()
	i.createdAt = i.createdAt.Add(-by)
}

// Grant sets one permission to "read" or "write", or takes it away with "". It applies at once.
func (i *Installation) Grant(permission, level string) {
	defer i.s.lock()()
	i.permissions[permission] = level
	if level == "" {
		delete(i.permissions, permission)
	}
	i.announce("new_permissions_accepted")
}

// Suspend cuts off the App's access and its webhooks.
func (i *Installation) Suspend() {
	defer i.s.lock()()
	i.suspendedAt = i.s.now()
	i.announce("suspend")
}

// Unsuspend undoes Suspend. What happened meanwhile is never delivered.
func (i *Installation) Unsuspend() {
	defer i.s.lock()()
	i.suspendedAt = time.Time{}
	i.announce("unsuspend")
}

// Uninstall removes the App and revokes its tokens. People can still use the repositories.
func (i *Installation) Uninstall() {
	defer i.s.lock()()
	i.announce("deleted")
	i.s.installations = slices.DeleteFunc(i.s.installations, func(other *Installation) bool { return other == i })
	maps.DeleteFunc(i.s.tokens, func(_ string, t *token) bool { return t.installation == i })
	for _, r := range i.repos {
		r.installation = nil
	}
	i.repos = nil
}

// Add gives the installation a repository that no other covers.
func (i *Installation) Add(r *Repo) {
	defer i.s.lock()()
	i.add(r)
}

func (i *Installation) add(r *Repo) {
	if r.installation != nil {
		i.s.fatalf("%s is in an installation already", r.fullName())
	}
	r.installation, i.repos = i, append(i.repos, r)
	i.announceRepos("added", []object{r.briefJSON()}, []object{})
}

// Remove takes a repository out of the installation.
func (i *Installation) Remove(r *Repo) {
	defer i.s.lock()()
	if r.installation != i {
		i.s.fatalf("%s is not in installation %d", r.fullName(), i.ID)
	}
	r.installation, i.repos = nil, slices.DeleteFunc(i.repos, func(other *Repo) bool { return other == r })
	i.announceRepos("removed", []object{}, []object{r.briefJSON()})
}

func (i *Installation) suspended() bool { return !i.suspendedAt.IsZero() }

func (i *Installation) announce(action string) {
	repos := []object{}
	for _, r := range i.repos {
		repos = append(repos, r.briefJSON())
	}
	i.send("installation", Maintainer, 0, object{"action": action, "installation": i.json(), "repositories": repos})
}

func (i *Installation) announceRepos(action string, added, removed []object) {
	i.send("installation_repositories", Maintainer, 0, object{
		"action": action, "installation": i.json(), "repository_selection": "selected", "requester": nil,
		"repositories_added": added, "repositories_removed": removed,
	})
}
