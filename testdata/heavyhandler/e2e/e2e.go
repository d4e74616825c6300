// Package e2e helps tests, and its handlers hold no controller up.
package e2e

import (
	"os"
	"testing"

	"k8s.io/client-go/tools/cache"
)

func RecordEvents(t *testing.T) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(any) { t.Log(os.WriteFile("events", nil, 0o600)) }}
}
