package fix

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
)

// The number that is tested goes into the object, and so is no budget.
func numberIsStored(ctx context.Context, api typedcore.ConfigMapInterface, name string, replicas int) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["replicas"] = strconv.Itoa(replicas)
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) && replicas > 0 {
		return numberIsStored(ctx, api, name, replicas) // want "no attempt limit"
	}
	return err
}

// The branch for a spent budget has never run.
func spentBudgetDeletes(ctx context.Context, api typedcore.ConfigMapInterface, name string, retries int) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) && retries > 0 {
		time.Sleep(time.Second)
		return spentBudgetDeletes(ctx, api, name, retries) // want "no attempt limit"
	}
	if apierrors.IsConflict(err) {
		return api.Delete(ctx, name, metav1.DeleteOptions{})
	}
	return err
}

// The budget would also end the wait for other errors, and in silence.
func spentBudgetSucceeds(ctx context.Context, api typedcore.ConfigMapInterface, name string, retries int) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if err != nil {
		if retries <= 0 {
			return nil
		}
		time.Sleep(time.Second)
		return spentBudgetSucceeds(ctx, api, name, retries) // want "no attempt limit"
	}
	return nil
}

// One conflict for each of five items would use up the attempts.
func restartsList(ctx context.Context, api typedcore.ConfigMapInterface, names []string) error {
	for _, name := range names {
		cm, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if cm.Data["k"] == "v" {
			continue
		}
		cm.Data["k"] = "v"
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			return restartsList(ctx, api, names) // want "no attempt limit"
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// The caller is told not to try again.
func flagsFailureAsPermanent(ctx context.Context, api typedcore.ConfigMapInterface, name string) (bool, error) {
	for { // want "no attempt limit"
		cm, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		cm.Data["k"] = "v"
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			continue
		}
		if err != nil {
			return true, fmt.Errorf("permanent failure: %w", err)
		}
		return false, nil
	}
}

var ErrRejected = errors.New("rejected")

// The last conflict would pass for a rejection.
func marksFailureAsRejected(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	for { // want "no attempt limit"
		cm, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.Data["k"] = "v"
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			continue
		}
		if err != nil {
			return fmt.Errorf("%w: %v", ErrRejected, err)
		}
		return nil
	}
}

func forgivesRejection(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	err := marksFailureAsRejected(ctx, api, name)
	if errors.Is(err, ErrRejected) {
		return nil
	}
	return err
}

type lockingWriter struct{}

// Only the way of a conflict gives the lock back.
func (u *lockingWriter) save(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	for { // want "no attempt limit"
		cm, err := api.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cm.Data["k"] = "v"
		if _, err := api.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name + "-lock"}}, metav1.CreateOptions{}); err != nil {
			return err
		}
		_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			_ = api.Delete(ctx, name+"-lock", metav1.DeleteOptions{})
			continue
		}
		return err
	}
}

// A loop would lose the result that follows the call.
func tellsOfRetry(ctx context.Context, api typedcore.ConfigMapInterface, name string) (retried bool, err error) {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return false, err
	}
	cm.Data["k"] = "v"
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		_, err = tellsOfRetry(ctx, api, name) // want "no attempt limit"
		return true, err
	}
	return false, err
}

// A loop would return the errors that are only logged here.
func laterAttemptsAreBestEffort(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		err := laterAttemptsAreBestEffort(ctx, api, name) // want "no attempt limit"
		if err != nil {
			klog.ErrorS(err, "second try")
		}
		return nil
	}
	return err
}

// A loop would lose the test of a later attempt's error.
func forgivesLateDeletion(ctx context.Context, api typedcore.ConfigMapInterface, name string) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		err = forgivesLateDeletion(ctx, api, name) // want "no attempt limit"
		if apierrors.IsNotFound(err) {
			return nil
		}
	}
	return err
}

// The helper would retry the others too.
func retriesSomeConflicts(ctx context.Context, api typedcore.ConfigMapInterface, name string, attempt int) error {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	cm.Data["k"] = "v"
	_, err = api.Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		if 5 > attempt {
			return retriesSomeConflicts(ctx, api, name, attempt) // want "no attempt limit"
		}
	}
	return err
}
