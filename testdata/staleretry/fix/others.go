package fix

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// The lock is of the same kind, but is not the object.
func readsLockOfObject(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		lock, err := api.Get(ctx, cm.Name+"-lock", metav1.GetOptions{})
		if err != nil {
			return err
		}
		if lock.Data["held"] != "" {
			return errors.New("held")
		}
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

// Nor is one of the same name in another namespace.
func readsNamesakeInSystem(ctx context.Context, api typedcore.CoreV1Interface, ns, name string) error {
	cm, err := api.ConfigMaps(ns).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		def, err := api.ConfigMaps("system").Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if def.Data["held"] != "" {
			return errors.New("held")
		}
		_, err = api.ConfigMaps(ns).Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

// Another client may have another object of the name.
func readsNamesakeInHub(ctx context.Context, api typedcore.ConfigMapInterface, name string, hub typedcore.ConfigMapInterface) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		want, err := hub.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if want.Data["held"] != "" {
			return errors.New("held")
		}
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

// After a conflict, it is still the write that finds the object gone.
func writeForgivesDeletion(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	for i := 0; i < 3; i++ {
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		if apierrors.IsNotFound(err) {
			return nil
		}
		if !apierrors.IsConflict(err) {
			return err
		}
	}
	return err
}

// So it is in a closure.
func writeCreatesMissing(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		if apierrors.IsNotFound(err) {
			_, err = api.Create(ctx, cm, metav1.CreateOptions{})
		}
		return err
	})
}

var errRefusalIsCompared = errors.New("frozen")

// Inside the retry, the first refusal would be wrapped.
func refusalIsCompared(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if cm.Data["frozen"] != "" {
		return errRefusalIsCompared
	}
	cm.Data["k"] = "v"
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	}); err != nil {
		return fmt.Errorf("update: %w", err)
	}
	return nil
}

func callerOfRefusalIsCompared(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	if err := refusalIsCompared(ctx, api, name); err != errRefusalIsCompared {
		return err
	}
	return nil
}

// The caller takes a NotFound to be about the parent.
func loopHidesNotFound(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("get: %v", err)
	}
	if _, err := api.Get(ctx, "parent", metav1.GetOptions{}); err != nil {
		return err
	}
	cm.Data["k"] = "v"
	if err := api.Delete(ctx, name+"-tls", metav1.DeleteOptions{}); err != nil {
		return fmt.Errorf("del: %v", err)
	}
	for i := 0; i < 3; i++ {
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		if err == nil {
			return nil
		}
		if !apierrors.IsConflict(err) {
			return fmt.Errorf("update: %v", err)
		}
	}
	return errors.New("busy")
}

func callerOfLoopHidesNotFound(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	err := loopHidesNotFound(ctx, api, name)
	if apierrors.IsNotFound(err) {
		return api.Delete(ctx, "child", metav1.DeleteOptions{})
	}
	return err
}

// The last call would take the lease again.
func attemptIsCalledAgain(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["lease"] = "me"
	save := func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	}
	if err := retry.RetryOnConflict(retry.DefaultRetry, save); err != nil {
		return err
	}
	delete(cm.Data, "lease")
	return save()
}
