package fix

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// This file has no golden: a return would leave something held.

func ReleasedByFunc(cm *corev1.ConfigMap, hold func() func(), use func(resource.Quantity)) error {
	done := hold()
	size := resource.MustParse(cm.Data["size"]) // want "datapanic"
	use(size)
	done()
	return nil
}

func FinishedByGoroutine(cm *corev1.ConfigMap, wg *sync.WaitGroup, use func(resource.Quantity)) error {
	wg.Add(1)
	size := resource.MustParse(cm.Data["size"]) // want "datapanic"
	go func() {
		defer wg.Done()
		use(size)
	}()
	return nil
}
