package fakegithub

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"time"
)

const manifestCodeLife = time.Hour

type manifest struct {
	Name           string            `json:"name"`
	URL            string            `json:"url"`
	RedirectURL    string            `json:"redirect_url"`
	Permissions    map[string]string `json:"default_permissions"`
	Events         []string          `json:"default_events"`
	HookAttributes struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
}

type pendingApp struct {
	manifest manifest
	expires  time.Time
}

var confirmPage = template.Must(template.New("").Parse(`<!doctype html>
<meta charset="utf-8"><title>Create GitHub App</title>
<h1>Create GitHub App for {{.Owner}}</h1>
<p>This is a stand-in for GitHub.</p>
<ul>{{range $name, $level := .Manifest.Permissions}}<li>{{$name}}: {{$level}}</li>{{end}}</ul>
<form method="post" action="/settings/apps">
<input type="hidden" name="manifest" value="{{.Raw}}"><input type="hidden" name="state" value="{{.State}}">
<label>GitHub App name <input name="name" value="{{.Manifest.Name}}"></label>
<button type="submit">Create GitHub App for {{.Owner}}</button>
</form>`))

var installPage = template.Must(template.New("").Parse(`<!doctype html>
<meta charset="utf-8"><title>Install GitHub App</title>
{{if .}}<p>Installed in {{.}}.</p>{{else}}<form method="post">
<label>Account <input name="owner" value="example"></label> <button type="submit">Install</button>
</form>{{end}}`))

// handlePages adds what a browser sees of the manifest flow. The App that it registers takes the
// place of the default one, and keeps its id, slug and key.
func (s *Server) handlePages(mux *http.ServeMux) {
	mux.HandleFunc("POST /settings/apps/new", withManifest(confirmManifest))
	mux.HandleFunc("POST /organizations/{org}/settings/apps/new", withManifest(confirmManifest))
	mux.HandleFunc("POST /settings/apps", withManifest(s.acceptManifest))
	mux.HandleFunc("/apps/"+appSlug+"/installations/new", func(w http.ResponseWriter, r *http.Request) {
		owner := r.PostFormValue("owner")
		if owner != "" {
			s.Install(owner)
		}
		_ = installPage.Execute(w, owner)
	})
}

func withManifest(serve func(http.ResponseWriter, *http.Request, manifest)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var m manifest
		if err := cmp.Or(json.Unmarshal([]byte(r.PostFormValue("manifest")), &m), m.validate()); err != nil {
			http.Error(w, "Invalid GitHub App configuration: "+err.Error(), http.StatusUnprocessableEntity)
			return
		}
		serve(w, r, m)
	}
}

func (m *manifest) validate() error {
	if m.URL == "" || len(m.Events) > 0 && m.HookAttributes.URL == "" {
		return errors.New(`"url" wasn't supplied`)
	}
	for _, event := range m.Events {
		if withMetadata(m.Permissions)[permissionFor(event)] == "" {
			return fmt.Errorf("default events are not supported by permissions: %s", event)
		}
	}
	return nil
}

func confirmManifest(w http.ResponseWriter, r *http.Request, m manifest) {
	_ = confirmPage.Execute(w, object{
		"Owner": cmp.Or(r.PathValue("org"), Maintainer), "Manifest": m,
		"Raw": r.PostFormValue("manifest"), "State": r.FormValue("state"),
	})
}

func (s *Server) acceptManifest(w http.ResponseWriter, r *http.Request, m manifest) {
	back, err := url.Parse(m.RedirectURL)
	if err != nil || !back.IsAbs() {
		const message = "Invalid GitHub App configuration: redirect_url must be a valid URL"
		http.Error(w, message, http.StatusUnprocessableEntity)
		return
	}
	defer s.lock()()
	code, query := rand.Text(), back.Query()
	m.Name = cmp.Or(r.PostFormValue("name"), m.Name, appSlug)
	s.manifests[code] = pendingApp{manifest: m, expires: s.now().Add(manifestCodeLife)}
	query.Set("code", code)
	query.Set("state", r.PostFormValue("state"))
	back.RawQuery = query.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

// convertManifest leaves the App's WebhookURL alone, so that a test whose manifest names a
// public address never sends anything there.
func (s *Server) convertManifest(r *request) Reply {
	pending, found := s.manifests[r.PathValue("code")]
	delete(s.manifests, r.PathValue("code"))
	if !found || s.now().After(pending.expires) {
		return notFound()
	}
	m := pending.manifest
	s.app.Name, s.app.Permissions, s.app.Events = m.Name, withMetadata(m.Permissions), m.Events
	s.app.WebhookSecret = rand.Text()
	fields := s.appJSON()
	fields["pem"], fields["webhook_secret"] = s.app.PEM(), s.app.WebhookSecret
	fields["client_id"], fields["client_secret"] = rand.Text(), rand.Text()
	return reply(http.StatusCreated, fields)
}
