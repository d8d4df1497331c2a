package contract

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

var webhookDescription = sync.OnceValues(func() (*description, error) { return readDescription(webhookPackage) })

func checkDelivery(delivery fakegithub.Delivery) error {
	d, err := webhookDescription()
	if err != nil {
		return err
	}
	name := strings.ReplaceAll(strings.TrimSuffix(delivery.Event+"-"+delivery.Action, "-"), "_", "-")
	if name == "pull-request-stacked" {
		// The description lacks this action. GitHub documents it as the usual payload with a stack added.
		name = "pull-request-reopened"
		delivery.Payload = bytes.Replace(delivery.Payload, []byte(`:"stacked"`), []byte(`:"reopened"`), 1)
	}
	schema := d.Webhooks[name].Post.RequestBody.schema()
	if schema == nil {
		return fmt.Errorf("GitHub has no webhook %s", name)
	}
	if err := d.validate(schema, lenient, delivery.Payload); err != nil {
		return fmt.Errorf("webhook %s: %w", name, err)
	}
	return nil
}
