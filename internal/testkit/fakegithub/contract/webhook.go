package contract

import (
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
	schema := d.Webhooks[name].Post.RequestBody.schema()
	if schema == nil {
		return fmt.Errorf("GitHub has no webhook %s", name)
	}
	if err := d.validate(schema, lenient, delivery.Payload); err != nil {
		return fmt.Errorf("webhook %s: %w", name, err)
	}
	return nil
}
