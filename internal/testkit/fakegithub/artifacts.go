package fakegithub

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const downloadLife = time.Minute

type artifact struct {
	id      int64
	name    string
	zip     []byte
	expired bool
}

// download is an address in storage, which lasts a short while.
type download struct {
	zip     []byte
	expires time.Time
}

func (run *workflowRun) upload(name string, zip []byte) {
	if run.fate.Tamper != nil {
		zip = run.fate.Tamper(name, zip)
	}
	if zip != nil {
		run.artifacts = append(run.artifacts, &artifact{run.repo.s.newID(), name, zip, run.fate.Expired})
	}
}

func listArtifacts(r *request, run *workflowRun) Reply {
	name := r.query("name")
	unwanted := func(a *artifact) bool { return name != "" && a.name != name }
	return pagedIn(r, "artifacts", slices.DeleteFunc(slices.Clone(run.artifacts), unwanted), func(a *artifact) object {
		address := fmt.Sprint(r.repo.apiURL(), "/actions/artifacts/", a.id)
		fields := object{
			"id": a.id, "node_id": nodeID(a.id), "name": a.name, "size_in_bytes": len(a.zip), "expired": a.expired,
			"url": address, "archive_download_url": address + "/zip",
			"expires_at": stamp(run.createdAt.AddDate(0, 0, 3)),
		}
		set(fields, stamp(run.createdAt), "created_at updated_at")
		return fields
	})
}

func locateArtifact(r *request) Reply {
	for _, run := range r.repo.workflowRuns {
		for _, a := range run.artifacts {
			if a.id == r.number("id") {
				return r.repo.s.redirectTo(a)
			}
		}
	}
	return notFound()
}

func (s *Server) redirectTo(a *artifact) Reply {
	if a.expired {
		return failure(http.StatusGone, "Artifact has expired")
	}
	signature := rand.Text()
	s.actions.downloads[signature] = download{zip: a.zip, expires: s.now().Add(downloadLife)}
	return Reply{Status: http.StatusFound, Header: http.Header{"Location": {s.URL + "/storage?sig=" + signature}}}
}

// serveArtifact refuses a request with a token, as that must not leave GitHub's API.
func (s *Server) serveArtifact(r *request) Reply {
	found := s.actions.downloads[r.query("sig")]
	if credential(r.Request) != "" || !s.now().Before(found.expires) {
		return failure(http.StatusForbidden, "Server failed to authenticate the request.")
	}
	return Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/zip"}}, Body: found.zip}
}
