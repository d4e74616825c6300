package fix

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
)

// The change goes to the object whose version was copied.
func readsPolicyFirst(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		policy, err := api.Get(ctx, "policy", metav1.GetOptions{})
		if err != nil {
			return err
		}
		if policy.Data["frozen"] != "" {
			return errors.New("frozen")
		}
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

var errFirstReadMarksError = errors.New("no config")

// The first read stays, for its sentinel.
func firstReadMarksError(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("%w: %v", errFirstReadMarksError, err)
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

// The first read stays, as its NotFound must not reach the caller.
func firstReadHidesNotFound(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("get: %v", err)
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

func callerOfFirstReadHidesNotFound(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	err := firstReadHidesNotFound(ctx, api, name)
	if apierrors.IsNotFound(err) {
		return api.Delete(ctx, name+"-tls", metav1.DeleteOptions{})
	}
	return err
}

// The two reads spell the same name, and get different objects.
func readsUnderAnotherName(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	name = name + "-copy"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

// Behind the change, the guard would always skip the write.
func skipsWhatIsStored(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = live.ResourceVersion
		if live.Data["k"] == "v" {
			return nil
		}
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

// The previous value would be the new one.
func keepsPreviousValue(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = live.ResourceVersion
		cm.Data["previous"] = live.Data["k"]
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

// So it would where the fresh object is the one that is sent.
func notesValueBeforeCopy(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		live.Labels["was"] = live.Data["k"]
		live.Data = cm.Data
		_, err = api.Update(ctx, live, metav1.UpdateOptions{}) // want "earlier read"
		return err
	})
}

// The owner would be compared with itself.
func comparesOwners(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		owner := cm.Labels["owner"]
		if owner != live.Labels["owner"] {
			return errors.New("stolen")
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

// What is kept would get the change too.
func keepsObjectForUndo(ctx context.Context, api typedcore.ConfigMapInterface, name string, undo map[string]*corev1.ConfigMap) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		undo[name] = live
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

// So would the result.
func returnsWhatWasStored(ctx context.Context, api typedcore.ConfigMapInterface, name string) (*corev1.ConfigMap, error) {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	cm.Data["k"] = "v"
	var live *corev1.ConfigMap
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err = api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
	return live, err
}

// The old object keeps its change, for the guard.
func comparesWithChanged(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if want := cm.Data["k"]; live.Data["k"] == want {
			return nil
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}

// It does so too where it takes the new one over.
func comparesAndReturnsChanged(ctx context.Context, api typedcore.ConfigMapInterface, name string) (string, error) {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	cm.Data["k"] = "v"
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if live.Data["k"] == cm.Data["k"] {
			return nil
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
	return cm.Data["k"], err
}

// The label was never sent.
func sendsOnlyData(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	cm.Labels["scratch"] = "x"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		live.Data = cm.Data
		_, err = api.Update(ctx, live, metav1.UpdateOptions{}) // want "earlier read"
		return err
	})
}

// The deferred call expects the change in the old object.
func reportsInDefer(ctx context.Context, api typedcore.ConfigMapInterface, name string, seen map[string]string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	defer func() {
		seen[name] = cm.Data["k"]
	}()
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.ResourceVersion = live.ResourceVersion
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{}) // want "old content"
		return err
	})
}
