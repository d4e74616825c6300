package fix

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPanic(t *testing.T) {
	assert.Panics(t, func() { new(keeper).panicIsTested(t.Context()) })
	assert.NotPanics(t, func() { new(keeper).parsesInVain(t.Context()) })
}
