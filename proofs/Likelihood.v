(* Maximum likelihood, and the weight that one observation gives each member. *)
From Coq Require Import Lra.
From Verify Require Export Bregman.
Open Scope R_scope.

Theorem mle_is_mean (f : family) (x b : point f) : mean_range f x -> is_parameter f b ->
  let best := canonical f x in
  is_parameter f best /\ has_mean f (member f best) /\ core f x /\
  mean_of f (member f best) = x /\ log_likelihood f b x <= log_likelihood f best x.
Proof.
  intros is_mean rival best. pose proof (canonical_spec f x is_mean) as fitted.
  pose proof (parameter_maximizes f _ b x fitted rival). pose proof (mean_range_core f x is_mean).
  unfold is_parameter_of in fitted. tauto.
Qed.

Theorem posterior_one_step (f : family) (x y z : point f) : core f x -> mean_range f y -> mean_range f z ->
  let under y := exp (log_likelihood f (canonical f y) x) in
  let weight y := exp (- D f x y) in
  is_parameter f (canonical f y) /\ is_parameter f (canonical f z) /\
  under y + under z <> 0 /\ weight y + weight z <> 0 /\
  (mean_range f x -> has_finite_KL (P f x) (P f y)) /\
  (likelihood_ratio f x y = weight y /\ under y / (under y + under z) = weight y / (weight y + weight z)) /\
  (mean_range f x -> likelihood_ratio f x y = exp (- KL (P f x) (P f y))).
Proof.
  intros _ first%canonical_is_parameter second%canonical_is_parameter under weight.
  assert (nonzero : forall u v, exp u + exp v <> 0).
  { intros u v. pose proof (exp_pos u). pose proof (exp_pos v). lra. }
  do 2 (split; [assumption|]). do 2 (split; [apply nonzero|]).
  split; [apply KL_is_D|]. repeat split.
  - apply likelihood_ratio_is_exp.
  - unfold weight, under. rewrite <- !likelihood_ratio_is_exp. unfold likelihood_ratio.
    field. auto using exp_nonzero.
  - intros [_ ->]%(KL_is_D f x y). apply likelihood_ratio_is_exp.
Qed.
