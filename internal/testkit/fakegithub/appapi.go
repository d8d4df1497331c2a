package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
)

func (s *Server) getApp(*request) Reply { return ok(s.appJSON()) }

func (s *Server) listInstallations(r *request) Reply {
	return paged(r, s.installations, (*Installation).json)
}

func (s *Server) getInstallation(r *request) Reply {
	if i := s.installationWithID(r.number("installation_id")); i != nil {
		return ok(i.json())
	}
	return notFound()
}

func listRepositories(r *request) Reply {
	hidden := func(repo *Repo) bool { return !r.token.covers(repo) }
	covered := slices.DeleteFunc(slices.Clone(r.token.installation.repos), hidden)
	return pagedIn(r, "repositories", covered, (*Repo).json)
}

func (s *Server) listDeliveries(r *request) Reply {
	var newestFirst []object
	seen := map[string]bool{}
	for i, a := range s.Attempts() {
		status := cmp.Or(http.StatusText(a.Status), "failed to connect to host")
		newestFirst = append(newestFirst, object{
			"id": i + 1, "guid": a.GUID, "event": a.Event, "action": orNull(a.Action), "redelivery": seen[a.GUID],
			"delivered_at": stamp(a.At), "duration": a.Took.Seconds(), "status": status, "status_code": a.Status,
			"installation_id": a.Installation, "repository_id": a.Repository,
		})
		seen[a.GUID] = true
	}
	slices.Reverse(newestFirst)
	return paged(r, newestFirst, func(attempt object) object { return attempt })
}

func (s *Server) getUser(r *request) Reply {
	fields := s.userJSON(r.PathValue("username"))
	set(fields, nil, "name company blog location email hireable bio")
	set(fields, 0, "followers following public_gists public_repos")
	set(fields, registeredAt, "created_at updated_at")
	return ok(fields)
}

func getPermission(r *request) Reply {
	login := r.PathValue("username")
	role := r.repo.role(login)
	permission := cmp.Or(map[Role]Role{RoleTriage: RoleRead, RoleMaintain: RoleWrite}[role], role)
	user := r.repo.s.userJSON(login)
	user["role_name"] = role
	return ok(object{"permission": permission, "role_name": role, "user": user})
}
