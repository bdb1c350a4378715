(* The sets F_m of averages at which m observations make the posterior proper, for any prior. *)
From Coq Require Import Lra Classical.
From Verify Require Export Families.
From Verify Require Import Inequalities.
Import ListNotations.
Open Scope R_scope.

Local Notation between x0 x1 s := (add (scale (1 - s) x0) (scale s x1)).

Section Gap.
  Variable f : family.
  Implicit Types x y : point f.

  (* The gap G_s by way of the conjugate, so that x_s may lie on the boundary of the core. *)
  Definition conjugate_gap x0 x1 (s : R) : R :=
    (1 - s) * conjugate f x0 + s * conjugate f x1 - conjugate f (between x0 x1 s).

  Lemma D_by_conjugate_gap x0 x1 s y :
    D f (between x0 x1 s) y = (1 - s) * D f x0 y + s * D f x1 y - conjugate_gap x0 x1 s.
  Proof. unfold D, conjugate_gap. rewrite log_likelihood_between. ring. Qed.

  Lemma conjugate_gap_at_mean x0 x1 s : mean_range f (between x0 x1 s) ->
    conjugate_gap x0 x1 s = (1 - s) * D f x0 (between x0 x1 s) + s * D f x1 (between x0 x1 s).
  Proof. intros zero%D_self. rewrite D_by_conjugate_gap in zero. lra. Qed.

  Lemma likelihood_ratio_of_sequence xs y :
    product (over xs (fun x => likelihood_ratio f x y))
    = exp (INR (length xs) * conjugate f (average xs) - total (over xs (conjugate f)))
      * exp (- INR (length xs) * D f (average xs) y).
  Proof.
    unfold likelihood_ratio, D.
    rewrite (product_ext _ _ (fun x => exp (log_likelihood f (canonical f y) x - conjugate f x)))
      by (intros; now rewrite exp_minus).
    rewrite product_exp, total_minus, log_likelihood_total, <- exp_plus. f_equal. ring.
  Qed.
End Gap.

Lemma share_of_sum a b : 0 < a -> 0 <= b -> 0 <= a / (a + b) <= 1.
Proof. intros. assert (a = (a + b) * (a / (a + b))) by (field; lra). split; nra. Qed.

Lemma between_swapped {d} (x0 x1 : vector d) a b : a + b <> 0 ->
  between x0 x1 (b / (a + b)) = between x1 x0 (a / (a + b)).
Proof. intros. apply vector_ext. intros k. unfold add, scale. now field. Qed.

(** Each theorem bounds one integrand by integrable ones. Here m and k may be any real numbers. *)

Section AnyPrior.
  Context {M : prior_space} (nu : prior M) (nu_is_prior : is_prior nu).
  Local Notation f := (members M).
  Implicit Types x : point (members M).

  Lemma in_F_if_dominated m x bound v :
    core f x -> integrates nu bound v -> (forall y : mean f, exp (- m * D f x y) <= bound y) ->
    F nu m x /\ prior_integral nu x m <= v.
  Proof.
    intros inside [finite <-] below. destruct nu_is_prior as [measure _].
    assert (is_integrable nu (fun y : mean f => exp (- m * D f x y))).
    { apply is_integrable_dominated with bound; trivial.
      - apply measurable_exp, measurable_mult; [apply measurable_const | now apply divergence_measurable].
      - intros y _. auto using exp_nonneg. }
    repeat split; trivial. apply integrate_monotone; trivial. now intros y _.
  Qed.

  Lemma integrates_on_F m x :
    F nu m x -> integrates nu (fun y : mean f => exp (- m * D f x y)) (prior_integral nu x m).
  Proof. intros [_ finite]. now split. Qed.

  Lemma prior_integral_positive m x : F nu m x -> 0 < prior_integral nu x m.
  Proof.
    intros [_ finite]. apply integrate_positive; try apply nu_is_prior; trivial. intros y _. apply exp_pos.
  Qed.

  (* A prior is not 0, so the family has a member. *)
  Lemma prior_gives_conjugates x : core f x -> has_conjugate f x.
  Proof.
    intros inside. apply NNPP. intros none. apply nu_is_prior.
    apply almost_everywhere_weaken with (fun _ => 0 = 0).
    - intros y _. contradict none.
      exact (core_has_conjugate f _ x (canonical_is_parameter f y (is_mean f y)) inside).
    - apply (integral_zero_iff _ _ (fun _ => 0)); auto using integrable_zero, integral_zero, Rle_refl.
  Qed.

  (* The printed proof has the Chernoff information where this one keeps G_s, which does not depend on y. *)
  Lemma F_convex m x0 x1 s : 0 <= s <= 1 -> F nu m x0 -> F nu m x1 ->
    F nu m (between x0 x1 s) /\
    prior_integral nu (between x0 x1 s) m
    <= exp (m * conjugate_gap f x0 x1 s) * ((1 - s) * prior_integral nu x0 m + s * prior_integral nu x1 m).
  Proof.
    intros share in0 in1. eapply in_F_if_dominated.
    - apply core_convex; [apply in0 | apply in1 | assumption].
    - apply integrates_scale, integrates_plus; apply integrates_scale, integrates_on_F; assumption.
    - intros y. cbv beta. rewrite D_by_conjugate_gap, !Ropp_mult_distr_l_reverse.
      eapply Rle_trans; [|apply Rmult_le_compat_l; [apply exp_nonneg | now apply exp_convexity_step]].
      rewrite <- exp_plus. apply exp_monotone. lra.
  Qed.

  Lemma F_increasing m x : F nu m x ->
    F nu (m + 1) x /\ prior_integral nu x (m + 1) <= prior_integral nu x m.
  Proof.
    intros proper. apply (in_F_if_dominated _ _ _ _ (proj1 proper) (integrates_on_F _ _ proper)).
    intros y. apply exp_monotone. pose proof (D_nonneg f x y (proj1 proper) (is_mean f y)). lra.
  Qed.

  Lemma F_extension m k x0 x1 : 0 < m -> 0 <= k -> core f x0 -> F nu m x1 ->
    let s := m / (m + k) in
    F nu (m + k) (between x0 x1 s) /\
    prior_integral nu (between x0 x1 s) (m + k)
    <= exp ((m + k) * conjugate_gap f x0 x1 s) * prior_integral nu x1 m.
  Proof.
    intros some more inside proper s. eapply in_F_if_dominated.
    - apply core_convex; [assumption | apply proper | now apply share_of_sum].
    - apply integrates_scale, integrates_on_F, proper.
    - intros y. cbv beta. rewrite D_by_conjugate_gap, <- exp_plus. apply exp_monotone.
      pose proof (Rmult_le_pos _ _ more (D_nonneg f x0 y inside (is_mean f y))).
      assert ((m + k) * ((1 - s) * D f x0 y + s * D f x1 y) = k * D f x0 y + m * D f x1 y)
        by (unfold s; field; lra).
      lra.
  Qed.

  Lemma F_after_more m k x x' : 0 < m -> 0 <= k -> F nu m x -> core f x' ->
    F nu (m + k) (between x x' (k / (m + k))).
  Proof. intros. rewrite between_swapped by lra. now apply F_extension. Qed.
End AnyPrior.

Lemma size_positive n : (1 <= n)%nat -> 0 < INR n.
Proof. apply lt_0_INR. Qed.

(** The claims *)

Theorem fm_convex : forall (M : prior_space) (nu : prior M) (m : nat) (x0 x1 : point (members M)) (s : R),
  is_prior nu -> (1 <= m)%nat -> core (members M) x0 -> core (members M) x1 -> 0 <= s <= 1 ->
  F nu (INR m) x0 -> F nu (INR m) x1 -> F nu (INR m) (between x0 x1 s).
Proof. intros. now apply F_convex. Qed.

Theorem fm_increasing : forall (M : prior_space) (nu : prior M) (m : nat) (x : point (members M)),
  is_prior nu -> (1 <= m)%nat -> core (members M) x -> F nu (INR m) x -> F nu (INR m + 1) x.
Proof. intros. now apply F_increasing. Qed.

Theorem fm_extension :
  forall (M : prior_space) (k : nat) (nu : prior M) (m : nat) (x0 x1 : point (members M)),
  let n := INR m + INR k in
  (1 <= k)%nat -> is_prior nu -> (1 <= m)%nat -> core (members M) x0 -> core (members M) x1 ->
  F nu (INR m) x1 -> n <> 0 /\ F nu n (between x0 x1 (INR m / n)).
Proof.
  intros M k nu m x0 x1 n ?%size_positive ? ?%size_positive ? _ ?. unfold n.
  split; [lra|]. apply F_extension; trivial; lra.
Qed.

(* x is the average of n observations that average x₁, and one more at (n + 1)·x − n·x₁. *)
Theorem fm_full_space : forall (M : prior_space) (nu : prior M) (n : nat) (x1 x : point (members M)),
  is_prior nu -> (1 <= n)%nat -> core (members M) x1 -> core (members M) x ->
  (forall x', core (members M) x') -> F nu (INR n) x1 -> F nu (INR n + 1) x.
Proof.
  intros M nu n x1 x ? ?%size_positive _ _ ? ?.
  replace x with (between (subtract (scale (INR n + 1) x) (scale (INR n) x1)) x1 (INR n / (INR n + 1))).
  - apply F_extension; trivial; lra.
  - apply vector_ext. intros k. unfold add, subtract, scale. field. lra.
Qed.

Theorem prediction_prefix_closed :
  forall (M : prior_space) (k : nat) (nu : prior M) (m : nat) (x : point (members M))
         (further : list (point (members M))),
  let n := INR m + INR k in
  (1 <= k)%nat -> is_prior nu -> (1 <= m)%nat -> core (members M) x ->
  length further = k -> further <> [] -> each further (core (members M)) ->
  F nu (INR m) x -> n <> 0 /\ F nu n (between x (average further) (INR k / n)).
Proof.
  intros M k nu m x further n ?%size_positive ? ?%size_positive _ _ ? ? ?. unfold n.
  split; [lra|]. apply F_after_more; auto using core_average; lra.
Qed.

Theorem common_initial_sequence :
  forall (M : prior_space) (nu1 : prior M) (m1 : nat) (x1 : point (members M))
         (nu2 : prior M) (m2 : nat) (x2 : point (members M)),
  let n := INR m1 + INR m2 in
  let x := between x1 x2 (INR m2 / n) in
  is_prior nu1 -> (1 <= m1)%nat -> core (members M) x1 ->
  is_prior nu2 -> (1 <= m2)%nat -> core (members M) x2 ->
  F nu1 (INR m1) x1 -> F nu2 (INR m2) x2 -> n <> 0 /\ F nu1 n x /\ F nu2 n x.
Proof.
  intros M nu1 m1 x1 nu2 m2 x2 n x ? ?%size_positive ? ? ?%size_positive ? ? ?. unfold x, n.
  split; [lra | split].
  - apply F_after_more; trivial; lra.
  - rewrite (Rplus_comm (INR m1)). apply F_extension; trivial; lra.
Qed.

Theorem fm_convex_bound :
  forall (M : prior_space) (nu : prior M) (m : nat) (x0 x1 : point (members M)) (s : R),
  let f := members M in
  let xs := between x0 x1 s in
  let I x := prior_integral nu x (INR m) in
  is_prior nu -> (1 <= m)%nat -> core f x0 -> core f x1 -> 0 < s < 1 ->
  F nu (INR m) x0 -> F nu (INR m) x1 -> x0 <> x1 ->
  F nu (INR m) xs /\ has_conjugate f x0 /\ has_conjugate f x1 /\ core f xs /\ has_conjugate f xs /\
  I xs <= exp (INR m * conjugate_gap f x0 x1 s) * ((1 - s) * I x0 + s * I x1).
Proof.
  intros M nu m x0 x1 s f xs I prior _ ? ? share in0 in1 _.
  destruct (F_convex nu prior _ x0 x1 s ltac:(lra) in0 in1) as [proper bound]. pose proof (proj1 proper).
  auto 7 using (prior_gives_conjugates nu prior).
Qed.

Theorem prior_integral_decreasing : forall (M : prior_space) (nu : prior M) (m : nat) (x : point (members M)),
  is_prior nu -> (1 <= m)%nat -> core (members M) x -> F nu (INR m) x ->
  F nu (INR m + 1) x /\ prior_integral nu x (INR m + 1) <= prior_integral nu x (INR m).
Proof. intros. now apply F_increasing. Qed.

Theorem fm_extension_bound :
  forall (M : prior_space) (k : nat) (nu : prior M) (m : nat) (x0 x1 : point (members M)),
  let f := members M in
  let n := INR m + INR k in
  let xs := between x0 x1 (INR m / n) in
  (1 <= k)%nat -> is_prior nu -> (1 <= m)%nat -> core f x0 -> core f x1 -> F nu (INR m) x1 ->
  n <> 0 /\ F nu n xs /\ has_conjugate f x0 /\ has_conjugate f x1 /\ core f xs /\ has_conjugate f xs /\
  prior_integral nu xs n <= exp (n * conjugate_gap f x0 x1 (INR m / n)) * prior_integral nu x1 (INR m).
Proof.
  intros M k nu m x0 x1 f n xs ?%size_positive prior some%size_positive inside ? in1.
  destruct (F_extension nu prior _ _ x0 x1 some (pos_INR k) inside in1) as [proper bound].
  pose proof (proj1 proper). split; [unfold n; lra|]. auto 7 using (prior_gives_conjugates nu prior).
Qed.

Lemma cancel_factor c a b : 0 < c -> 0 < b -> c * a / (c * b) = a / b.
Proof. intros. field. lra. Qed.

(* The likelihood is exp(−m·D(x̄‖y)) times a factor that does not depend on y. *)
Theorem posterior_sufficiency :
  forall (M : prior_space) (m : nat) (nu : prior M) (xs : list (point (members M))) (y : point (members M)),
  let f := members M in
  let L (z : point f) := product (over xs (fun x => likelihood_ratio f x z)) in
  let I := prior_integral nu (average xs) (INR m) in
  (1 <= m)%nat -> is_prior nu -> length xs = m -> xs <> [] -> each xs (core f) -> mean_range f y ->
  F nu (INR m) (average xs) ->
  everywhere nu (fun z => mean_range f z) /\ is_integrable nu (fun z => L z) /\
  integrate nu (fun z => L z) <> 0 /\ core f (average xs) /\ I <> 0 /\
  L y / integrate nu (fun z => L z) = exp (- INR m * D f (average xs) y) / I.
Proof.
  intros M m nu xs y f L I _ prior <- _ _ _ proper.
  assert (0 < I) by now apply prior_integral_positive.
  set (c := exp (INR (length xs) * conjugate f (average xs) - total (over xs (conjugate f)))).
  assert (0 < c) by apply exp_pos.
  assert (integrates nu (fun z => L z) (c * I)) as [finite ->].
  { apply (integrates_ext _ _ _ _ _ (integrates_scale _ c _ _ (integrates_on_F _ _ _ proper))); trivial.
    intros z _. symmetry. apply likelihood_ratio_of_sequence. }
  repeat apply conj; [intros z _; apply is_mean | assumption | nra | apply proper | lra |].
  unfold L. rewrite likelihood_ratio_of_sequence. now apply (cancel_factor c).
Qed.
