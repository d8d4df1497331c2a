package fakegithub

// Op names an operation. Those of the REST API have their id in GitHub's description of it.
type Op string

// The operations that the stand-in serves.
const (
	// AnyOp matches every request when injecting a fault.
	AnyOp Op = ""

	OpGetApp            Op = "apps/get-authenticated"
	OpListInstallations Op = "apps/list-installations"
	OpGetInstallation   Op = "apps/get-installation"
	OpCreateToken       Op = "apps/create-installation-access-token"
	OpListDeliveries    Op = "apps/list-webhook-deliveries"
	OpConvertManifest   Op = "apps/create-from-manifest"
	OpListRepositories  Op = "apps/list-repos-accessible-to-installation"
	OpGetUser           Op = "users/get-by-username"
	OpGetPermission     Op = "repos/get-collaborator-permission-level"
	OpGetFile           Op = "repos/get-content"
	OpListActivity      Op = "repos/list-activities"
	OpListPulls         Op = "pulls/list"
	OpGetPull           Op = "pulls/get"
	OpListPullFiles     Op = "pulls/list-files"
	OpListReviews       Op = "pulls/list-reviews"
	OpListEvents        Op = "issues/list-events"
	OpListComments      Op = "issues/list-comments"
	OpListRepoComments  Op = "issues/list-comments-for-repo"
	OpCreateComment     Op = "issues/create-comment"
	OpEditComment       Op = "issues/update-comment"
	OpDeleteComment     Op = "issues/delete-comment"
	OpReact             Op = "reactions/create-for-issue-comment"
	OpCreateCheckRun    Op = "checks/create"
	OpUpdateCheckRun    Op = "checks/update"
	OpListCheckRuns     Op = "checks/list-for-ref"
	OpListAnnotations   Op = "checks/list-annotations"
	OpGetRef            Op = "git/get-ref"
	OpListRefs          Op = "git/list-matching-refs"
	OpCreateTree        Op = "git/create-tree"
	OpCreateCommit      Op = "git/create-commit"
	OpCreateRef         Op = "git/create-ref"
	OpGetWorkflow       Op = "actions/get-workflow"
	OpDispatch          Op = "actions/create-workflow-dispatch"
	OpListRuns          Op = "actions/list-workflow-runs"
	OpGetRun            Op = "actions/get-workflow-run"
	OpCancelRun         Op = "actions/cancel-workflow-run"
	OpListArtifacts     Op = "actions/list-workflow-run-artifacts"
	OpLocateArtifact    Op = "actions/download-artifact"

	// OpStorage is the download of an artifact, which on GitHub is from another host.
	OpStorage Op = "storage"
	// OpCommit is the GraphQL mutation createCommitOnBranch.
	OpCommit Op = "graphql"
	// OpGit is each of the several requests of a fetch or a push.
	OpGit Op = "git"
)

// What a route needs, where that is not an installation token's permission.
const (
	needNothing = ""
	needJWT     = "jwt"
)

const restRoot = "/api/v3"

type route struct {
	op      Op
	method  string
	pattern string
	need    string
	serve   func(*request) Reply
}

func (s *Server) routes() []route {
	const (
		app      = restRoot + "/app"
		repo     = restRoot + "/repos/{owner}/{repo}"
		workflow = repo + "/actions/workflows/{file}"
	)
	return []route{
		{OpGetApp, "GET", app, needJWT, s.getApp},
		{OpListInstallations, "GET", app + "/installations", needJWT, s.listInstallations},
		{OpGetInstallation, "GET", app + "/installations/{installation_id}", needJWT, s.getInstallation},
		{OpCreateToken, "POST", app + "/installations/{installation_id}/access_tokens", needJWT, s.createToken},
		{OpListDeliveries, "GET", app + "/hook/deliveries", needJWT, s.listDeliveries},
		{OpConvertManifest, "POST", app + "-manifests/{code}/conversions", needNothing, s.convertManifest},
		{OpListRepositories, "GET", restRoot + "/installation/repositories", "metadata:read", listRepositories},
		{OpGetUser, "GET", restRoot + "/users/{username}", "metadata:read", s.getUser},
		{OpGetPermission, "GET", repo + "/collaborators/{username}/permission", "metadata:read", getPermission},
		{OpGetFile, "GET", repo + "/contents/{path...}", "contents:read", getFile},
		{OpListActivity, "GET", repo + "/activity", "contents:read", listActivity},
		{OpListPulls, "GET", repo + "/pulls", "pull_requests:read", listPulls},
		{OpGetPull, "GET", repo + "/pulls/{number}", "pull_requests:read", onPull(getPull)},
		{OpListPullFiles, "GET", repo + "/pulls/{number}/files", "pull_requests:read", onPull(listPullFiles)},
		{OpListReviews, "GET", repo + "/pulls/{number}/reviews", "pull_requests:read", onPull(listReviews)},
		{OpListEvents, "GET", repo + "/issues/{number}/events", "pull_requests:read", onPull(listEvents)},
		{OpListComments, "GET", repo + "/issues/{number}/comments", "pull_requests:read", onPull(listComments)},
		{OpListRepoComments, "GET", repo + "/issues/comments", "pull_requests:read", listRepoComments},
		{OpCreateComment, "POST", repo + "/issues/{number}/comments", "pull_requests:write", onPull(createComment)},
		{OpEditComment, "PATCH", repo + "/issues/comments/{id}", "pull_requests:write", onComment(editComment)},
		{OpDeleteComment, "DELETE", repo + "/issues/comments/{id}", "pull_requests:write", onComment(deleteComment)},
		{OpReact, "POST", repo + "/issues/comments/{id}/reactions", "pull_requests:write", onComment(react)},
		{OpCreateCheckRun, "POST", repo + "/check-runs", "checks:write", createCheckRun},
		{OpUpdateCheckRun, "PATCH", repo + "/check-runs/{id}", "checks:write", onCheckRun(updateCheckRun)},
		{OpListCheckRuns, "GET", repo + "/commits/{ref}/check-runs", "checks:read", listCheckRuns},
		{OpListAnnotations, "GET", repo + "/check-runs/{id}/annotations", "checks:read", onCheckRun(listAnnotations)},
		{OpGetRef, "GET", repo + "/git/ref/{ref...}", "contents:read", getRef},
		{OpListRefs, "GET", repo + "/git/matching-refs/{ref...}", "contents:read", listRefs},
		{OpCreateTree, "POST", repo + "/git/trees", "contents:write", createTree},
		{OpCreateCommit, "POST", repo + "/git/commits", "contents:write", createCommit},
		{OpCreateRef, "POST", repo + "/git/refs", "contents:write", createRef},
		{OpGetWorkflow, "GET", workflow, "actions:read", onWorkflow(getWorkflow)},
		{OpDispatch, "POST", workflow + "/dispatches", "actions:write", onWorkflow(dispatch)},
		{OpListRuns, "GET", workflow + "/runs", "actions:read", onWorkflow(listRuns)},
		{OpGetRun, "GET", repo + "/actions/runs/{id}", "actions:read", onRun(getRun)},
		{OpCancelRun, "POST", repo + "/actions/runs/{id}/cancel", "actions:write", onRun(cancelRun)},
		{OpListArtifacts, "GET", repo + "/actions/runs/{id}/artifacts", "actions:read", onRun(listArtifacts)},
		{OpLocateArtifact, "GET", repo + "/actions/artifacts/{id}/zip", "actions:read", locateArtifact},
		{OpStorage, "GET", "/storage", needNothing, s.serveArtifact},
		{OpCommit, "POST", "/api/graphql", "metadata:read", s.graphQL},
	}
}
