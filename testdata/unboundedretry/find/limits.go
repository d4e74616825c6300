// Package find pairs each retry that nothing can end with its bounded twin.
package find

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func touch(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var pod corev1.Pod
	if err := c.Get(ctx, key, &pod); err != nil {
		return err
	}
	pod.Spec.Hostname = "a"
	return c.Update(ctx, &pod)
}

func UntilItWorks(ctx context.Context, c client.Client, key client.ObjectKey) {
	for touch(ctx, c, key) != nil { // want `this loop retries a conflict through .touch`
		time.Sleep(time.Second)
	}
}

func UntilAFlagIsSet(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	for done := false; !done; { // want `this loop retries a conflict`
		err = touch(ctx, c, key)
		done = !apierrors.IsConflict(err)
	}
	return err
}

func FlagSetByACounter(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	for n, done := 0, false; !done; n++ {
		err = touch(ctx, c, key)
		done = !apierrors.IsConflict(err) || n == 4
	}
	return err
}

func CounterStartsAfresh(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for { // want `this loop retries a conflict`
		tries := 0
		err := touch(ctx, c, key)
		if tries++; !apierrors.IsConflict(err) || tries > 3 {
			return err
		}
	}
}

func CounterSpentByOtherErrors(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	for failures := 0; failures < 3; { // want `this loop retries a conflict`
		if err = touch(ctx, c, key); err == nil {
			break
		}
		if !apierrors.IsConflict(err) {
			failures++
		}
	}
	return err
}

func CounterOnlyChoosesToRead(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	for n := 0; ; n++ { // want `this loop retries a conflict`
		if n > 0 {
			if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
				return err
			}
		}
		pod.Spec.Hostname = "a"
		if err := c.Update(ctx, pod); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func PauseIsCapped(ctx context.Context, c client.Client, key client.ObjectKey) error {
	pause := time.Millisecond
	for { // want `this loop retries a conflict`
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
		time.Sleep(pause)
		if pause < time.Second {
			pause *= 2
		}
	}
}

func PauseIsTheLimit(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for pause := time.Millisecond; ; pause *= 2 {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) || pause > time.Second {
			return err
		}
		time.Sleep(pause)
	}
}

func BackoffOnlyGivesPauses(ctx context.Context, c client.Client, key client.ObjectKey, backoff wait.Backoff) error {
	for { // want `this loop retries a conflict`
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
		time.Sleep(backoff.Step())
	}
}

func BackoffCountsSteps(ctx context.Context, c client.Client, key client.ObjectKey, backoff wait.Backoff) (err error) {
	for backoff.Steps > 0 {
		if err = touch(ctx, c, key); !apierrors.IsConflict(err) {
			break
		}
		time.Sleep(backoff.Step())
	}
	return err
}

type budget struct{ left int }

func (b *budget) spend() bool {
	b.left--
	return b.left >= 0
}

func CounterBehindAMethod(ctx context.Context, c client.Client, key client.ObjectKey, b *budget) error {
	for {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) || !b.spend() {
			return err
		}
	}
}

func ErrorsAreCounted(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var errs []error
	for len(errs) < 3 {
		err := touch(ctx, c, key)
		if !apierrors.IsConflict(err) {
			return err
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func OwnDeadline(ctx context.Context, c client.Client, key client.ObjectKey) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func DeadlineForEachAttempt(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for { // want `this loop retries a conflict`
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		err := touch(ctx, c, key)
		cancel()
		if !apierrors.IsConflict(err) {
			return err
		}
	}
}

func AsksTheContext(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for ctx.Err() == nil {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
	}
	return ctx.Err()
}

func sleep(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Second):
		return nil
	}
}

func PauseWatchesTheContext(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for {
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
		if err := sleep(ctx); err != nil {
			return err
		}
	}
}

func EveryTick(ctx context.Context, c client.Client, key client.ObjectKey) {
	for range time.Tick(time.Second) { // want `this loop retries a conflict`
		if touch(ctx, c, key) == nil {
			return
		}
	}
}

func Periodic(ctx context.Context, c client.Client, key client.ObjectKey) {
	for {
		if err := touch(ctx, c, key); apierrors.IsConflict(err) {
			klog.InfoS("Leaving it to the next round")
		}
		time.Sleep(time.Minute)
	}
}

func LoopAroundABoundedRetry(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for { // want `this loop retries a conflict`
		err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) })
		if !apierrors.IsConflict(err) {
			return err
		}
	}
}

func WriteOutOfSight(write func() error) error {
	for { // want `this loop retries a conflict`
		if err := write(); !apierrors.IsConflict(err) {
			return err
		}
	}
}

func CallsAnEndlessWrapper(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return WriteOutOfSight(func() error { return touch(ctx, c, key) })
}

func NotAboutConflicts(dial func() error) {
	for dial() != nil {
		time.Sleep(time.Second)
	}
}

func SecondCallIsTheLast(ctx context.Context, c client.Client, key client.ObjectKey, again bool) error {
	err := touch(ctx, c, key)
	if again && apierrors.IsConflict(err) {
		return SecondCallIsTheLast(ctx, c, key, false)
	}
	return err
}

func DepthOnlyGrows(ctx context.Context, c client.Client, key client.ObjectKey, depth int) error {
	err := touch(ctx, c, key)
	if apierrors.IsConflict(err) {
		return DepthOnlyGrows(ctx, c, key, depth+1) // want `the recursive call of .DepthOnlyGrows. retries a conflict`
	}
	return err
}

func pauseFor(attempt int) time.Duration { return time.Duration(attempt) * time.Second }

func CounterOnlyChoosesThePause(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for n := 0; ; n++ { // want `this loop retries a conflict`
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
		time.Sleep(pauseFor(n))
	}
}

func checkAttempts(n int) error {
	if n > 4 {
		return errors.New("too many attempts")
	}
	return nil
}

func HelperChecksTheCounter(ctx context.Context, c client.Client, key client.ObjectKey) error {
	for n := 0; ; n++ {
		if err := checkAttempts(n); err != nil {
			return err
		}
		if err := touch(ctx, c, key); !apierrors.IsConflict(err) {
			return err
		}
	}
}
