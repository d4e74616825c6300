package informer

import (
	"time"

	"k8s.io/client-go/tools/cache"
)

var slowOnPurpose = cache.ResourceEventHandlerFuncs{AddFunc: func(any) { time.Sleep(time.Second) }}
