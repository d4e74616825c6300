package fix

import (
	"context"
	"encoding/json"
	"sync"

	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type keeper struct {
	client.Client
	maps    corelisters.ConfigMapNamespaceLister
	volumes corelisters.PersistentVolumeLister
	store   cache.Store
}

func (k *keeper) callerWasGivenPart(ctx context.Context, name string) error {
	cm, err := k.maps.Get(name)
	if err != nil {
		return err
	}
	cm.Data["state"] = "kept" // want "`cm` shares memory"
	return k.Update(ctx, cm)
}

func (k *keeper) finish(ctx context.Context, name string, data map[string]string) (bool, error) {
	err := k.callerWasGivenPart(ctx, name)
	return data["state"] == "kept", err
}

func (k *keeper) start(ctx context.Context, name string) (bool, error) {
	cm, err := k.maps.Get(name)
	if err != nil {
		return false, err
	}
	return k.finish(ctx, name, cm.Data)
}

func (k *keeper) callerWasGivenOtherMap(ctx context.Context, name string) error {
	cm, err := k.maps.Get(name)
	if err != nil {
		return err
	}
	cm.Data["state"] = "kept" // want "`cm` shares memory"
	return k.Update(ctx, cm)
}

func (k *keeper) finishWith(ctx context.Context, name string, options map[string]string) (bool, error) {
	err := k.callerWasGivenOtherMap(ctx, name)
	return options["wait"] == "true", err
}

func (k *keeper) startWith(ctx context.Context, name string) (bool, error) {
	return k.finishWith(ctx, name, map[string]string{"wait": "true"})
}

func (k *keeper) getterGavePart(ctx context.Context, name string) error {
	cm, err := k.maps.Get(name)
	if err != nil {
		return err
	}
	cm.Data["state"] = "kept" // want "`cm` shares memory"
	return k.Update(ctx, cm)
}

func (k *keeper) dataOf(name string) map[string]string {
	cm, err := k.maps.Get(name)
	if err != nil {
		return nil
	}
	return cm.Data
}

func (k *keeper) readsPart(ctx context.Context, name string) (bool, error) {
	data := k.dataOf(name)
	err := k.getterGavePart(ctx, name)
	return data["state"] == "kept", err
}

func (k *keeper) closureHasIt(ctx context.Context, name string) error {
	cm, err := k.maps.Get(name)
	if err != nil {
		return err
	}
	cm.Data["state"] = "kept" // want "`cm` shares memory"
	return k.Update(ctx, cm)
}

func probeOf(cm *corev1.ConfigMap) func() bool {
	return func() bool { return cm.Data["state"] == "kept" }
}

func (k *keeper) probes(ctx context.Context, name string) (bool, error) {
	cm, err := k.maps.Get(name)
	if err != nil {
		return false, err
	}
	isKept := probeOf(cm)
	err = k.closureHasIt(ctx, name)
	return isKept(), err
}

func (k *keeper) itemWasTakenBefore(ctx context.Context, name string) error {
	cm, err := k.maps.Get(name)
	if err != nil {
		return err
	}
	cm.Data["state"] = "kept" // want "`cm` shares memory"
	return k.Update(ctx, cm)
}

func (k *keeper) exports(ctx context.Context, name string) ([]byte, error) {
	item, _, _ := k.store.GetByKey(name)
	if err := k.itemWasTakenBefore(ctx, name); err != nil {
		return nil, err
	}
	return json.Marshal(item)
}

func (k *keeper) earlierArgumentHasIt(ctx context.Context, name string) error {
	cm, err := k.maps.Get(name)
	if err != nil {
		return err
	}
	cm.Data["state"] = "kept" // want "`cm` shares memory"
	return k.Update(ctx, cm)
}

func verdictOn(cm *corev1.ConfigMap, err error) (bool, error) { return cm.Data["state"] == "kept", err }

func (k *keeper) judges(ctx context.Context, name string) (bool, error) {
	cm, err := k.maps.Get(name)
	if err != nil {
		return false, err
	}
	return verdictOn(cm, k.earlierArgumentHasIt(ctx, name))
}

func (k *keeper) starterWaits(ctx context.Context, name string, wg *sync.WaitGroup) {
	defer wg.Done()
	cm, err := k.maps.Get(name)
	if err != nil {
		return
	}
	cm.Data["state"] = "kept" // want "`cm` shares memory"
	_ = k.Update(ctx, cm)
}

func (k *keeper) waits(ctx context.Context, cm *corev1.ConfigMap) bool {
	var wg sync.WaitGroup
	wg.Add(1)
	go k.starterWaits(ctx, cm.Name, &wg)
	wg.Wait()
	return cm.Data["state"] == "kept"
}

func (k *keeper) sentOnlySometimes(ctx context.Context, name string) error {
	cm, err := k.maps.Get(name)
	if err != nil {
		return err
	}
	cm.Data["state"] = "kept" // want "`cm` shares memory"
	if len(name) > 8 {
		return nil
	}
	return k.Update(ctx, cm)
}

func (k *keeper) statusWriteDropsIt(ctx context.Context, name string) error {
	volume, err := k.volumes.Get(name)
	if err != nil {
		return err
	}
	volume.Spec.StorageClassName = "kept" // want "`volume` shares memory"
	return k.Status().Update(ctx, volume)
}

func (k *keeper) statusWriteStoresIt(ctx context.Context, name string) error {
	volume, err := k.volumes.Get(name)
	if err != nil {
		return err
	}
	volume.Status.Message = "kept" // want "`volume` shares memory"
	return k.Status().Update(ctx, volume)
}
