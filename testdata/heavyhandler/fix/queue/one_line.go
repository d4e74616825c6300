package queue

import (
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
)

func name(obj any) string { return obj.(*corev1.Node).Name }

// markNodes has its handler on one line, and locals with the names that the fix would like.
func markNodes(nodes cache.SharedInformer, key string) (stop chan struct{}, err error) {
	stop = make(chan struct{})
	_, err = nodes.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { _ = os.Mkdir(key+name(obj), 0o700) }}) // want `file I/O`
	go nodes.Run(stop)
	return stop, err
}
