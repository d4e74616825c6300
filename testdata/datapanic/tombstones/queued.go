package tombstones

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

type tasks struct {
	queue workqueue.TypedInterface[*func()]
}

func (t *tasks) add(work func()) { t.queue.Add(&work) }

func (t *tasks) handlers() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) {
			t.add(func() { fmt.Println(obj.(*corev1.Pod).Name) })
		},
		DeleteFunc: func(obj any) {
			t.add(func() { fmt.Println(obj.(*corev1.Pod).Name) }) // want `.obj. is asserted .* can be a tombstone`
		},
	}
}
