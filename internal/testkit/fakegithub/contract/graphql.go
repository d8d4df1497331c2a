package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

var graphQLSchema = sync.OnceValues(func() (*ast.Schema, error) {
	text, err := os.ReadFile(packageFile(graphQLPackage, "schema.graphql"))
	if err != nil {
		return nil, err
	}
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: graphQLPackage, Input: string(text)})
	if err != nil {
		return nil, err
	}
	// GitHub deprecates fields that their interface does not, which the validator refuses.
	for _, definition := range document.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
})

func checkGraphQL(e fakegithub.Exchange) error {
	op, err := checkQuery(e.Body)
	if err != nil {
		return fmt.Errorf("GraphQL: request: %w", err)
	}
	if e.Reply.Status != http.StatusOK {
		return nil
	}
	if err := checkResult(op, e.Reply.Body); err != nil {
		return fmt.Errorf("GraphQL: reply: %w", err)
	}
	return nil
}

func checkQuery(body []byte) (*ast.OperationDefinition, error) {
	schema, err := graphQLSchema()
	if err != nil {
		return nil, err
	}
	var sent struct {
		Query     string
		Variables map[string]any
	}
	if err := json.Unmarshal(body, &sent); err != nil {
		return nil, err
	}
	query, problems := gqlparser.LoadQueryWithRules(schema, sent.Query, nil)
	if len(problems) > 0 {
		return nil, problems
	}
	if len(query.Operations) != 1 {
		return nil, errors.New("a request needs exactly one operation")
	}
	_, err = validator.VariableValues(schema, query.Operations[0], sent.Variables)
	return query.Operations[0], err
}

func checkResult(op *ast.OperationDefinition, body []byte) error {
	var result struct {
		Data   map[string]any
		Errors []struct{ Message string }
	}
	if err := json.Unmarshal(body, &result); err != nil {
		return err
	}
	if result.Data == nil && len(result.Errors) > 0 {
		return nil
	}
	return checkSelection(op.SelectionSet, result.Data)
}

// checkSelection wants exactly the fields that were asked for. It knows objects and text, which
// is all that testplan selects.
func checkSelection(selected ast.SelectionSet, object map[string]any) error {
	if len(object) != len(selected) {
		return fmt.Errorf("%d fields answer a selection of %d", len(object), len(selected))
	}
	for _, selection := range selected {
		field, isField := selection.(*ast.Field)
		if !isField {
			return errors.New("fragments cannot be checked")
		}
		value, present := object[field.Alias]
		inner, isObject := value.(map[string]any)
		_, isText := value.(string)
		switch {
		case present && value == nil && !field.Definition.Type.NonNull:
		case isText && len(field.SelectionSet) == 0:
		case isObject && len(field.SelectionSet) > 0:
			if err := checkSelection(field.SelectionSet, inner); err != nil {
				return err
			}
		default:
			return fmt.Errorf("%s is not a %s", field.Alias, field.Definition.Type)
		}
	}
	return nil
}
