package fix

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// A new return must leave nothing held. One that skips other work is unsafe.

func ReleasedByFunc(cm *corev1.ConfigMap, hold func() func(), use func(resource.Quantity)) error {
	done := hold()
	size := resource.MustParse(cm.Data["size"]) // want `.resource\.MustParse. is given cluster data in .cm\.Data\["size"\].`
	use(size)
	done()
	return nil
}

func FinishedByGoroutine(cm *corev1.ConfigMap, wg *sync.WaitGroup, use func(resource.Quantity)) error {
	wg.Add(1)
	size := resource.MustParse(cm.Data["size"]) // want `.resource\.MustParse. is given cluster data in .cm\.Data\["size"\].`
	go func() {
		defer wg.Done()
		use(size)
	}()
	return nil
}

func MarkedBusy(cm *corev1.ConfigMap, state *struct{ busy bool }, use func(resource.Quantity)) error {
	state.busy = true
	size := resource.MustParse(cm.Data["size"]) // want `.resource\.MustParse. is given cluster data in .cm\.Data\["size"\].`
	use(size)
	state.busy = false
	return nil
}
