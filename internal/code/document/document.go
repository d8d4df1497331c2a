// Package document reads JSON, TOML, YAML and XML into one kind of tree, without layout or comments.
package document

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// Node is a value or a group of them. An element of a list has no key.
type Node struct {
	Key, Value string
	Children   []*Node
}

// Text returns the value of the first child with a key, or nothing.
func (n *Node) Text(key string) string {
	for _, child := range n.Children {
		if child.Key == key {
			return child.Value
		}
	}
	return ""
}

// JSON reads a JSON document. Its keys come out sorted.
func JSON(text string) (*Node, error) { return decode(json.Unmarshal, text) }

// TOML reads a TOML document. Its keys come out sorted.
func TOML(text string) (*Node, error) { return decode(toml.Unmarshal, text) }

func decode(unmarshal func([]byte, any) error, text string) (*Node, error) {
	var value any
	err := unmarshal([]byte(text), &value)
	return fromValue("", value), err
}

func fromValue(key string, value any) *Node {
	n := &Node{Key: key}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.Children = append(n.Children, fromValue(key, value[key]))
		}
	case []any:
		for _, element := range value {
			n.Children = append(n.Children, fromValue("", element))
		}
	default:
		n.Value = fmt.Sprint(value)
	}
	return n
}

// YAML reads a stream of YAML documents, or JSON with its keys in order. Aliases are not expanded.
func YAML(text string) (*Node, error) {
	root := &Node{}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case len(root.Children) > 0:
			root.Children = append(root.Children, &Node{Key: "---"})
		}
		top := fromYAML("", next.Content[0])
		root.Value, root.Children = root.Value+top.Value, append(root.Children, top.Children...)
	}
}

func fromYAML(key string, from *yaml.Node) *Node {
	n := &Node{Key: key, Value: from.Value}
	for i, child := range from.Content {
		if from.Kind != yaml.MappingNode {
			n.Children = append(n.Children, fromYAML("", child))
		} else if i%2 == 1 {
			n.Children = append(n.Children, fromYAML(from.Content[i-1].Value, child))
		}
	}
	if from.Anchor != "" {
		n.Children = append(n.Children, &Node{Key: "&", Value: from.Anchor})
	}
	return n
}

// XML reads an XML document. An attribute is a child like any other.
func XML(text string) (*Node, error) {
	decoder, open := xml.NewDecoder(strings.NewReader(text)), []*Node{{}}
	// Bytes are only compared, so their encoding does not matter.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		} else if err != nil {
			return nil, err
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			n := &Node{Key: token.Name.Local}
			for _, attribute := range token.Attr {
				n.Children = append(n.Children, &Node{Key: attribute.Name.Local, Value: attribute.Value})
			}
			parent.Children, open = append(parent.Children, n), append(open, n)
		case xml.CharData:
			parent.Value += strings.TrimSpace(string(token))
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
}
