package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type backlog struct {
	api  typedcore.ConfigMapInterface
	next []string
}

func (s *backlog) take(ctx context.Context) (*corev1.ConfigMap, error) {
	name := s.next[0]
	s.next = s.next[1:]
	return s.api.Get(ctx, name, metav1.GetOptions{})
}

// A second read would take the next name.
func (s *backlog) markNext(ctx context.Context) error {
	cm, err := s.take(ctx)
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := s.api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

func ownOrDefault(ctx context.Context, api typedcore.ConfigMapInterface, name string) (*corev1.ConfigMap, error) {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return api.Get(ctx, "default", metav1.GetOptions{})
	}
	return cm, err
}

// A second read may give the default, which the change is not meant for.
func getterFallsBack(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := ownOrDefault(ctx, api, name)
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

// A second read may have another name.
func nameTellsTheTime(ctx context.Context, api typedcore.ConfigMapInterface) error {
	cm, err := api.Get(ctx, "log-"+time.Now().Format("150405"), metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

// A new read would send the change to the original.
func renamedAfterRead(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	cm.Name = name + "-copy"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

// A new read does not take the change out of the caller's map.
func changesBorrowedMap(ctx context.Context, api typedcore.ConfigMapInterface, name string, defaults map[string]string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Labels = defaults
	cm.Labels["n"] += "x"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

// Only the first read ends with the caller's context.
func pollOutlivesCaller(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return wait.PollUntilContextTimeout(context.Background(), time.Second, 3*time.Second, true, func(ctx context.Context) (bool, error) {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}

// A failed first read must not get the mark.
func marksFailedWrite(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
	if err != nil {
		return fmt.Errorf("%w: %w", errNotStored, err)
	}
	return nil
}

// A failed first read must keep its kind.
func flattensFailedWrite(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
	if err != nil {
		return fmt.Errorf("write: %v", err)
	}
	return nil
}

func ignoresMissing(ctx context.Context, api typedcore.ConfigMapInterface) error {
	return client.IgnoreNotFound(flattensFailedWrite(ctx, api, "a"))
}

func getUnlessHeld(ctx context.Context, api typedcore.ConfigMapInterface, name string) (*corev1.ConfigMap, error) {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err == nil && cm.Data["held"] != "" {
		return nil, apierrors.NewConflict(corev1.Resource("configmaps"), name, errors.New("held"))
	}
	return cm, err
}

// The helper would retry the getter's own conflict.
func getterRefuses(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := getUnlessHeld(ctx, api, name)
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, cm, metav1.UpdateOptions{}) // want "sent again"
		return err
	})
}

var errNotStored = errors.New("not stored")
