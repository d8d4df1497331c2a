package sandbox

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/secret"
)

// A command inherits only the variables that are listed here.
var (
	plainVariables = strings.Fields(`LANG LC_ALL TZ JAVA_HOME RUSTUP_TOOLCHAIN GOTOOLCHAIN CGO_ENABLED
		GOPROXY GOSUMDB GONOSUMDB GONOPROXY GOPRIVATE`)
	// pathVariables name files that a command needs, most of them certificates.
	pathVariables = strings.Fields(`SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO
		NODE_EXTRA_CA_CERTS NPM_CONFIG_CAFILE CARGO_HTTP_CAINFO PIP_FIND_LINKS`)
	networkVariables = strings.Fields(`HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY CARGO_HTTP_PROXY
		PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_DEFAULT_TIMEOUT PIP_NO_INDEX NPM_CONFIG_REGISTRY`)
)

// credentials matches a URL with a user, a password or a query.
var credentials = regexp.MustCompile(`@|\?`)

// Inherited returns the variables that a command may have. A value that holds a secret is left out.
func Inherited(environ []string, network bool) []string {
	var kept []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		isPlain := slices.Contains(plainVariables, name) || network && slices.Contains(networkVariables, name)
		isPath := slices.Contains(pathVariables, name)
		switch {
		case isPath && strings.HasPrefix(value, "/"):
			kept = append(kept, entry)
		case (isPlain || isPath) && !credentials.MatchString(value) && secret.Mask(value) == value:
			kept = append(kept, entry)
		}
	}
	return kept
}
