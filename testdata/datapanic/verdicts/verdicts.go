// Package verdicts parses text after checks whose outcome takes a detour.
package verdicts

import (
	"errors"
	"log"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"example.com/testdata/datapanic/api"
)

func check(size string) error {
	_, err := resource.ParseQuantity(size)
	return err
}

func isMalformed(size string) bool { return check(size) != nil }

func afterNegativePredicate(backup *api.Backup) {
	if isMalformed(backup.Spec.Size) {
		return
	}
	_ = resource.MustParse(backup.Spec.Size)
}

func afterNegativePredicateThatOnlyLogs(backup *api.Backup) {
	if isMalformed(backup.Spec.Size) {
		log.Print("malformed size")
	}
	_ = resource.MustParse(backup.Spec.Size) // want `given cluster data in .backup.Spec.Size.`
}

func admit(backup *api.Backup) (allowed bool, reason string) {
	if check(backup.Spec.Size) != nil {
		return false, "malformed size"
	}
	return true, ""
}

func afterVerdictWithReason(backup *api.Backup) {
	if allowed, _ := admit(backup); allowed {
		_ = resource.MustParse(backup.Spec.Size)
	}
}

func checkedSize(backup *api.Backup) (string, error) {
	return backup.Spec.Size, check(backup.Spec.Size)
}

func besideVerdict(backup *api.Backup) {
	if size, err := checkedSize(backup); err == nil {
		_ = resource.MustParse(size)
	}
}

func afterJoinedErrors(backup *api.Backup) {
	if errors.Join(check(backup.Spec.Size), check(backup.Spec.Format)) == nil {
		_ = resource.MustParse(backup.Spec.Size)
	}
}

func afterErrorJoinedToItself(backup *api.Backup) (err error) {
	for range 2 {
		earlier := err
		err = errors.Join(earlier, err, check(backup.Spec.Format))
	}
	_ = resource.MustParse(backup.Spec.Size) // want `given cluster data in .backup.Spec.Size.`
	return err
}

func afterErrorsMadeFromThemselves(backup *api.Backup, errs []error) {
	if errs = slices.Compact(errs); len(errs) == 0 {
		_ = resource.MustParse(backup.Spec.Size) // want `given cluster data in .backup.Spec.Size.`
	}
}

func errorsMadeFromThemselves(backup *api.Backup, errs []error) []error {
	_ = resource.MustParse(backup.Spec.Size) // want `given cluster data in .backup.Spec.Size.`
	errs = slices.Compact(errs)
	return errs
}

func afterCollectedErrors(backup *api.Backup) {
	var errs []error
	if err := check(backup.Spec.Size); err != nil {
		errs = append(errs, err)
	}
	if len(errs) > 0 {
		return
	}
	_ = resource.MustParse(backup.Spec.Size)
	_ = resource.MustParse(backup.Spec.Format) // want `given cluster data in .backup.Spec.Format.`
}

func afterFlag(backup *api.Backup) {
	valid := true
	if check(backup.Spec.Size) != nil {
		valid = false
	}
	if valid {
		_ = resource.MustParse(backup.Spec.Size)
	} else {
		_ = resource.MustParse(backup.Spec.Size) // want `given cluster data in .backup.Spec.Size.`
	}
}

func afterLoopOverLiteral(backup *api.Backup) {
	for _, size := range []string{backup.Spec.Size, *backup.Spec.Target} {
		if check(size) != nil {
			return
		}
	}
	_ = resource.MustParse(backup.Spec.Size)
	_ = resource.MustParse(backup.Spec.Format) // want `given cluster data in .backup.Spec.Format.`
}

func optional(backup *api.Backup) {
	if backup.Spec.Size != "" && check(backup.Spec.Size) != nil {
		return
	}
	if backup.Spec.Size != "" {
		_ = resource.MustParse(backup.Spec.Size)
	}
}

func optionalButAlwaysParsed(backup *api.Backup) {
	if backup.Spec.Size != "" && check(backup.Spec.Size) != nil {
		return
	}
	_ = resource.MustParse(backup.Spec.Size) // want `given cluster data in .backup.Spec.Size.`
}

func sizeOf(backup *api.Backup) string { return backup.Annotations["size"] }

func throughGetter(backup, other *api.Backup) {
	if check(sizeOf(backup)) != nil {
		return
	}
	_ = resource.MustParse(sizeOf(backup))
	_ = resource.MustParse(sizeOf(other)) // want `given cluster data in .sizeOf\(other\).`
}

func throughGetterCheckedOnOnePath(backup *api.Backup, strict bool) {
	if strict && check(sizeOf(backup)) != nil {
		return
	}
	_ = resource.MustParse(sizeOf(backup)) // want `given cluster data in .sizeOf\(backup\).`
}

func earlyStep(backup *api.Backup) error {
	_ = resource.MustParse(backup.Spec.Size) // want `given cluster data in .backup.Spec.Size.`
	return nil
}

func checkingStep(backup *api.Backup) error { return check(backup.Spec.Size) }

func lateStep(backup *api.Backup) error {
	_ = resource.MustParse(backup.Spec.Size)
	return nil
}

func afterSteps(backup *api.Backup) {
	for _, step := range []func(*api.Backup) error{earlyStep, checkingStep, lateStep} {
		if step(backup) != nil {
			return
		}
	}
	_ = resource.MustParse(backup.Spec.Size)
}

var writers = map[string]func(){}

func mustWriter(format string) func() {
	write, ok := writers[format]
	if !ok {
		panic(format)
	}
	return write
}

func afterLookupInRegistry(backup *api.Backup) {
	if _, ok := writers[backup.Spec.Format]; ok {
		mustWriter(backup.Spec.Format)()
	}
}
