(* Measurable functions, integration against a measure, and Gibbs' inequality. *)
From Coq Require Import Lra FunctionalExtensionality.
From Verify Require Export Sums.
From Verify Require Import Inequalities.
Open Scope R_scope.

(** Measurable functions *)

Section Measurable.
  Context {T : Type} (mu : Integral T).
  Implicit Types f g a b : T -> R.

  Lemma measurable_ext f g : (forall t, f t = g t) -> measurable mu f -> measurable mu g.
  Proof. intros same. now rewrite (functional_extensionality f g same). Qed.

  Lemma measurable_opp f : measurable mu f -> measurable mu (fun t => - f t).
  Proof.
    intros. apply (measurable_ext (fun t => -1 * f t)); [intros; ring|].
    apply measurable_mult; [apply measurable_const | assumption].
  Qed.

  Lemma measurable_minus f g : measurable mu f -> measurable mu g -> measurable mu (fun t => f t - g t).
  Proof. intros. apply measurable_plus; [|apply measurable_opp]; assumption. Qed.

  Local Ltac by_formula :=
    repeat first [ assumption | apply measurable_const | apply measurable_minus | apply measurable_plus
                 | apply measurable_mult | apply measurable_exp | apply measurable_ln ].

  (* ln is 0 at and below 0, so 1 + exp (ln (2x)) - 2 exp (ln x) is the indicator of x > 0. *)
  Lemma measurable_when_lt f g a b :
    measurable mu f -> measurable mu g -> measurable mu a -> measurable mu b ->
    measurable mu (fun t => when (f t < g t) (a t) (b t)).
  Proof.
    intros.
    apply (measurable_ext
      (fun t => b t + (a t - b t) * (1 + exp (ln (2 * (g t - f t))) - 2 * exp (ln (g t - f t))))).
    - intros t. when_cases; [rewrite !exp_ln by lra | rewrite !ln_of_nonpositive, exp_0 by lra]; ring.
    - by_formula.
  Qed.

  Lemma measurable_when_not (P : T -> Prop) a b :
    measurable mu (fun t => when (P t) (b t) (a t)) -> measurable mu (fun t => when (~ P t) (a t) (b t)).
  Proof. apply measurable_ext. intros t. when_cases; tauto. Qed.

  Lemma measurable_when_le f g a b :
    measurable mu f -> measurable mu g -> measurable mu a -> measurable mu b ->
    measurable mu (fun t => when (f t <= g t) (a t) (b t)).
  Proof.
    intros. apply (measurable_ext (fun t => when (g t < f t) (b t) (a t))); [|now apply measurable_when_lt].
    intros t. when_cases; lra.
  Qed.

  Lemma measurable_when_ge f g a b :
    measurable mu f -> measurable mu g -> measurable mu a -> measurable mu b ->
    measurable mu (fun t => when (f t >= g t) (a t) (b t)).
  Proof.
    intros. apply (measurable_ext (fun t => when (f t < g t) (b t) (a t))); [|now apply measurable_when_lt].
    intros t. when_cases; lra.
  Qed.

  Lemma measurable_when_eq f g a b :
    measurable mu f -> measurable mu g -> measurable mu a -> measurable mu b ->
    measurable mu (fun t => when (f t = g t) (a t) (b t)).
  Proof.
    intros. apply (measurable_ext (fun t => when (f t < g t) (b t) (when (g t < f t) (b t) (a t)))).
    - intros t. when_cases; lra.
    - repeat (assumption || apply measurable_when_lt).
  Qed.

  Lemma measurable_max f g : measurable mu f -> measurable mu g -> measurable mu (fun t => Rmax (f t) (g t)).
  Proof.
    intros. apply (measurable_ext (fun t => when (f t < g t) (g t) (f t))); [|now apply measurable_when_lt].
    intros t. unfold Rmax. destruct (Rle_dec _ _); when_cases; lra.
  Qed.

  Lemma measurable_min f g : measurable mu f -> measurable mu g -> measurable mu (fun t => Rmin (f t) (g t)).
  Proof.
    intros. apply (measurable_ext (fun t => when (f t < g t) (f t) (g t))); [|now apply measurable_when_lt].
    intros t. unfold Rmin. destruct (Rle_dec _ _); when_cases; lra.
  Qed.

  Lemma measurable_abs f : measurable mu f -> measurable mu (fun t => Rabs (f t)).
  Proof.
    intros. apply (measurable_ext (fun t => Rmax (f t) (- f t))).
    - intros t. unfold Rmax, Rabs. destruct (Rle_dec _ _), (Rcase_abs _); lra.
    - apply measurable_max; [|apply measurable_opp]; assumption.
  Qed.

  Lemma measurable_inv f : measurable mu f -> measurable mu (fun t => / f t).
  Proof.
    intros. apply (measurable_ext (fun t => f t * exp (0 - ln (f t * f t)))); [|by_formula].
    intros t. destruct (Req_dec (f t) 0) as [-> | nonzero]; [rewrite Rinv_0; ring|].
    rewrite exp_minus, exp_0, exp_ln by nra. now field.
  Qed.

  Lemma measurable_div f g : measurable mu f -> measurable mu g -> measurable mu (fun t => f t / g t).
  Proof. intros. apply measurable_mult; [|apply measurable_inv]; assumption. Qed.

  Lemma measurable_total {A} (items : list A) (h : T -> A -> R) :
    (forall i, In i items -> measurable mu (fun t => h t i)) ->
    measurable mu (fun t => total (over items (h t))).
  Proof. induction items; simpl; intros terms; [apply measurable_const | apply measurable_plus; auto]. Qed.

  Lemma measurable_product {A} (items : list A) (h : T -> A -> R) :
    (forall i, In i items -> measurable mu (fun t => h t i)) ->
    measurable mu (fun t => product (over items (h t))).
  Proof. induction items; simpl; intros terms; [apply measurable_const | apply measurable_mult; auto]. Qed.

  Lemma integrable_between f low high :
    measurable mu f -> integrable mu low -> integrable mu high -> (forall t, low t <= f t <= high t) ->
    integrable mu f.
  Proof.
    intros ? finite_low ? between. pose proof (integrable_measurable _ _ _ finite_low).
    apply (integrable_ext mu (fun t => low t + (f t - low t))); [intros; ring|].
    apply integrable_plus; [assumption|].
    apply (integrable_dominated _ _ _ (fun t => high t + -1 * low t)).
    - now apply measurable_minus.
    - apply integrable_plus; [|apply integrable_scale]; assumption.
    - intros t. specialize (between t). apply Rabs_le. lra.
  Qed.
End Measurable.

(* Takes one operation off a function that is to be shown measurable. *)
Ltac measurable_step :=
  lazymatch goal with
  | |- measurable _ (fun _ => ?c) => apply measurable_const
  | |- measurable _ (fun _ => _ + _) => apply measurable_plus
  | |- measurable _ (fun _ => _ - _) => apply measurable_minus
  | |- measurable _ (fun _ => _ * _) => apply measurable_mult
  | |- measurable _ (fun _ => _ / _) => apply measurable_div
  | |- measurable _ (fun _ => - _) => apply measurable_opp
  | |- measurable _ (fun _ => / _) => apply measurable_inv
  | |- measurable _ (fun _ => exp _) => apply measurable_exp
  | |- measurable _ (fun _ => ln _) => apply measurable_ln
  | |- measurable _ (fun _ => Rabs _) => apply measurable_abs
  | |- measurable _ (fun _ => Rmax _ _) => apply measurable_max
  | |- measurable _ (fun _ => Rmin _ _) => apply measurable_min
  | |- measurable _ (fun _ => when (_ < _) _ _) => apply measurable_when_lt
  | |- measurable _ (fun _ => when (_ > _) _ _) => apply measurable_when_lt
  | |- measurable _ (fun _ => when (_ <= _) _ _) => apply measurable_when_le
  | |- measurable _ (fun _ => when (_ >= _) _ _) => apply measurable_when_ge
  | |- measurable _ (fun _ => when (_ = _) _ _) => apply measurable_when_eq
  | |- measurable _ (fun _ => when (~ _) _ _) => apply measurable_when_not
  | |- measurable _ (fun _ => total (over _ _)) => apply measurable_total; intros ? ?
  | |- measurable _ (fun _ => product (over _ _)) => apply measurable_product; intros ? ?
  | |- measurable _ _ => progress unfold radon_nikodym, density, reweighted, after, factor, cumulative_loss
  end.

Ltac measurable_by_hypothesis :=
  match goal with
  | known : is_loss _ |- _ => exact known
  | known : is_event _ |- _ => exact (proj1 known)
  | known : is_measure _ |- _ => exact (proj1 known)
  | known : is_probability _ |- _ => exact (proj1 (proj1 known))
  | known : is_prior _ |- _ => exact (proj1 (proj1 known))
  | known : integrable _ _ |- _ => exact (integrable_measurable _ _ _ known)
  | known : each _ _, member : In _ _ |- _ => exact (known _ member)
  end.

(* [auto with measurable] shows a formula measurable, of any depth, from the hypotheses on its parts. *)
Create HintDb measurable.
#[export] Hint Extern 0 (measurable _ _) => assumption || measurable_by_hypothesis : measurable.
#[export] Hint Extern 2 (measurable _ _) => progress repeat (assumption || measurable_step) : measurable.
#[export] Hint Extern 1 (is_loss _) => unfold is_loss : measurable.

(** Integration against a measure *)

Section Integration.
  Context {S : space}.
  Implicit Types (nu pi : measure S) (g h : outcome S -> R).

  (* "g is integrable against nu, and its integral is v": one fact to carry through a calculation. *)
  Definition integrates nu g (v : R) : Prop := is_integrable nu g /\ integrate nu g = v.

  Lemma integrates_intro nu g : is_integrable nu g -> integrates nu g (integrate nu g).
  Proof. now split. Qed.

  Lemma integrates_transfer nu pi g h u v :
    integrates nu g u -> (forall t, nu t * g t = pi t * h t) -> u = v -> integrates pi h v.
  Proof. apply has_integral_ext. Qed.

  Lemma integrate_transfer nu pi g h : (forall t, nu t * g t = pi t * h t) -> integrate nu g = integrate pi h.
  Proof. apply integral_ext. Qed.

  Lemma is_integrable_transfer nu pi g h :
    (forall t, nu t * g t = pi t * h t) -> is_integrable nu g -> is_integrable pi h.
  Proof. apply integrable_ext. Qed.

  Lemma weighted_eq nu g h : everywhere nu (fun t => g t = h t) -> forall t, nu t * g t = nu t * h t.
  Proof. intros same t. destruct (Req_dec (nu t) 0) as [-> | ->%same]; ring. Qed.

  Lemma weighted_le nu g h :
    is_measure nu -> everywhere nu (fun t => g t <= h t) -> forall t, nu t * g t <= nu t * h t.
  Proof.
    intros [_ nonneg] below t. specialize (nonneg t). destruct (Req_dec (nu t) 0) as [-> | ?%below]; nra.
  Qed.

  Lemma positive_on_support nu t : is_measure nu -> nu t <> 0 -> 0 < nu t.
  Proof. intros [_ nonneg]. specialize (nonneg t). lra. Qed.

  Lemma integrate_ext nu g h : everywhere nu (fun t => g t = h t) -> integrate nu g = integrate nu h.
  Proof. intros. now apply integrate_transfer, weighted_eq. Qed.

  Lemma is_integrable_ext nu g h :
    everywhere nu (fun t => g t = h t) -> is_integrable nu g -> is_integrable nu h.
  Proof. intros same. now apply is_integrable_transfer, weighted_eq. Qed.

  Lemma integrates_ext nu g h u v :
    integrates nu g u -> everywhere nu (fun t => g t = h t) -> u = v -> integrates nu h v.
  Proof. intros known same. now apply (integrates_transfer _ _ _ _ _ _ known), weighted_eq. Qed.

  Lemma integrates_zero nu : integrates nu (fun _ => 0) 0.
  Proof.
    apply (has_integral_ext _ (fun _ => 0) _ 0); [|intros; ring | reflexivity].
    split; [apply integrable_zero | apply integral_zero].
  Qed.

  Lemma integrates_plus nu g h u v :
    integrates nu g u -> integrates nu h v -> integrates nu (fun t => g t + h t) (u + v).
  Proof.
    intros first second. apply (has_integral_ext _ _ _ _ _ (has_integral_plus _ _ _ _ _ first second));
      intros; ring.
  Qed.

  Lemma integrates_scale nu c g u : integrates nu g u -> integrates nu (fun t => c * g t) (c * u).
  Proof.
    intros known. apply (has_integral_ext _ _ _ _ _ (has_integral_scale _ c _ _ known)); intros; ring.
  Qed.

  Lemma integrates_opp nu g u : integrates nu g u -> integrates nu (fun t => - g t) (- u).
  Proof.
    intros known. apply (integrates_ext _ _ _ _ _ (integrates_scale _ (-1) _ _ known)); [intros t _|]; ring.
  Qed.

  Lemma integrates_minus nu g h u v :
    integrates nu g u -> integrates nu h v -> integrates nu (fun t => g t - h t) (u - v).
  Proof. intros. apply integrates_plus; [|apply integrates_opp]; assumption. Qed.

  Lemma integrates_total {A} nu (items : list A) (g : outcome S -> A -> R) (v : A -> R) :
    (forall a, In a items -> integrates nu (fun t => g t a) (v a)) ->
    integrates nu (fun t => total (over items (g t))) (total (over items v)).
  Proof. induction items; simpl; intros terms; [apply integrates_zero | apply integrates_plus; auto]. Qed.

  Lemma integrates_mass nu c : has_finite_mass nu -> integrates nu (fun _ => c) (c * mass nu).
  Proof.
    intros finite%integrates_intro%(integrates_scale nu c).
    apply (integrates_ext _ _ _ _ _ finite); [intros t _; ring | reflexivity].
  Qed.

  Lemma integrates_const nu c : is_probability nu -> integrates nu (fun _ => c) c.
  Proof. intros (_ & finite%(integrates_mass nu c) & one). now rewrite one, Rmult_1_r in finite. Qed.

  Lemma integrates_mixture nu pi g a b u v :
    integrates nu g u -> integrates pi g v -> integrates (fun t => a * nu t + b * pi t) g (a * u + b * v).
  Proof.
    intros first%(has_integral_scale _ a) second%(has_integral_scale _ b).
    apply (has_integral_ext _ _ _ _ _ (has_integral_plus _ _ _ _ _ first second)); intros; ring.
  Qed.

  (* The same rules, one half at a time. *)

  Lemma is_integrable_plus nu g h :
    is_integrable nu g -> is_integrable nu h -> is_integrable nu (fun t => g t + h t).
  Proof. intros. eapply proj1, integrates_plus; now apply integrates_intro. Qed.

  Lemma integrate_plus nu g h : is_integrable nu g -> is_integrable nu h ->
    integrate nu (fun t => g t + h t) = integrate nu g + integrate nu h.
  Proof. intros. eapply proj2, integrates_plus; now apply integrates_intro. Qed.

  Lemma is_integrable_minus nu g h :
    is_integrable nu g -> is_integrable nu h -> is_integrable nu (fun t => g t - h t).
  Proof. intros. eapply proj1, integrates_minus; now apply integrates_intro. Qed.

  Lemma integrate_minus nu g h : is_integrable nu g -> is_integrable nu h ->
    integrate nu (fun t => g t - h t) = integrate nu g - integrate nu h.
  Proof. intros. eapply proj2, integrates_minus; now apply integrates_intro. Qed.

  Lemma is_integrable_scale nu c g : is_integrable nu g -> is_integrable nu (fun t => c * g t).
  Proof. intros. eapply proj1, integrates_scale. now apply integrates_intro. Qed.

  Lemma integrate_scale nu c g : is_integrable nu g -> integrate nu (fun t => c * g t) = c * integrate nu g.
  Proof. intros. eapply proj2, integrates_scale. now apply integrates_intro. Qed.

  Lemma is_integrable_const nu c : has_finite_mass nu -> is_integrable nu (fun _ => c).
  Proof. intros finite. apply (integrates_mass nu c finite). Qed.

  Lemma integrate_const nu c : is_probability nu -> integrate nu (fun _ => c) = c.
  Proof. intros probability. apply (integrates_const nu c probability). Qed.

  (** Order *)

  Lemma integrate_monotone nu g h :
    is_measure nu -> is_integrable nu g -> is_integrable nu h -> everywhere nu (fun t => g t <= h t) ->
    integrate nu g <= integrate nu h.
  Proof. intros. apply integral_monotone; [assumption.. | now apply weighted_le]. Qed.

  Lemma integrate_nonneg nu g :
    is_measure nu -> is_integrable nu g -> everywhere nu (fun t => 0 <= g t) -> 0 <= integrate nu g.
  Proof. intros. destruct (integrates_zero nu) as [? <-]. now apply integrate_monotone. Qed.

  Lemma is_integrable_between nu g low high :
    is_measure nu -> measurable (reference S) g -> is_integrable nu low -> is_integrable nu high ->
    everywhere nu (fun t => low t <= g t <= high t) -> is_integrable nu g.
  Proof.
    intros ? ? finite_low finite_high between.
    refine (integrable_between _ _ _ _ _ finite_low finite_high _); [auto with measurable|].
    split; apply weighted_le; trivial; intros s inside; now apply between.
  Qed.

  Lemma is_integrable_dominated nu g h :
    is_measure nu -> measurable (reference S) g -> is_integrable nu h ->
    everywhere nu (fun t => 0 <= g t <= h t) -> is_integrable nu g.
  Proof. intros. apply (is_integrable_between nu g (fun _ => 0) h); trivial. apply integrates_zero. Qed.

  Lemma is_integrable_dominated_abs nu g h :
    is_measure nu -> measurable (reference S) g -> is_integrable nu h ->
    everywhere nu (fun t => Rabs (g t) <= h t) -> is_integrable nu g.
  Proof.
    intros ? ? ? below.
    apply (is_integrable_between nu g (fun t => -1 * h t) h); auto using is_integrable_scale.
    intros t bound%below. unfold Rabs in bound. destruct (Rcase_abs _); lra.
  Qed.

  Lemma integrate_positive nu g :
    is_measure nu -> ~ almost_everywhere (reference S) (fun t => nu t = 0) ->
    is_integrable nu g -> everywhere nu (fun t => 0 < g t) -> 0 < integrate nu g.
  Proof.
    intros measure not_null finite positive.
    assert (nonneg : forall t, 0 <= nu t * g t).
    { intros t. rewrite <- (Rmult_0_r (nu t)) at 1. apply (weighted_le nu (fun _ => 0) g measure).
      intros s inside. left. now apply positive. }
    destruct (integral_nonneg _ _ finite nonneg) as [| zero]; [assumption|].
    symmetry in zero. apply integral_zero_iff in zero; trivial. contradict not_null.
    revert zero. apply almost_everywhere_weaken. intros t zero.
    destruct (Req_dec (nu t) 0) as [| ?%positive]; [assumption | nra].
  Qed.

  Lemma probability_not_null nu : is_probability nu -> ~ almost_everywhere (reference S) (fun t => nu t = 0).
  Proof.
    intros ([_ nonneg] & finite & one) null. enough (mass nu = 0) by lra.
    apply integral_zero_iff; [exact finite | intros t; specialize (nonneg t); lra |].
    revert null. apply almost_everywhere_weaken. intros t ->. ring.
  Qed.

  Lemma expectation_positive nu g :
    is_probability nu -> is_integrable nu g -> everywhere nu (fun t => 0 < g t) -> 0 < integrate nu g.
  Proof.
    intros probability. apply integrate_positive; [apply probability | now apply probability_not_null].
  Qed.

  (** Gibbs' inequality *)

  Lemma radon_nikodym_quotient nu pi t : radon_nikodym nu pi t = nu t / pi t.
  Proof.
    unfold radon_nikodym, Rdiv. destruct (Req_dec (pi t) 0) as [-> | nonzero]; [|now apply when_false].
    rewrite when_true, Rinv_0 by reflexivity. ring.
  Qed.

  Lemma ln_radon_nikodym nu pi t :
    0 < nu t -> 0 < pi t -> ln (radon_nikodym nu pi t) = ln (nu t) - ln (pi t).
  Proof. rewrite radon_nikodym_quotient. apply ln_quotient. Qed.

  Lemma dominated_positive nu pi t : is_measure pi -> is_dominated nu pi -> nu t <> 0 -> 0 < pi t.
  Proof. intros measure dominated inside. apply positive_on_support; auto. Qed.

  Lemma positive_dominates nu pi : everywhere nu (fun t => 0 < pi t) -> is_dominated nu pi.
  Proof. intros positive t zero. destruct (Req_dec (nu t) 0) as [| ?%positive]; lra. Qed.

  Lemma gibbs_pointwise p q : 0 <= p -> 0 <= q -> (q = 0 -> p = 0) ->
    0 <= p * ln (p / q) - p + q /\ (p * ln (p / q) - p + q = 0 <-> p = q).
  Proof.
    intros [p_positive | <-] q_nonneg dominated; [|lra]. assert (0 < q) by lra.
    destruct (Req_dec p q) as [-> | different].
    - replace (q / q) with 1 by (field; lra). rewrite ln_1. lra.
    - assert (p / q * q = p) by (field; lra).
      assert (bound : 1 - 1 / (p / q) < ln (p / q)) by (apply log_lower_bound_strict; nra).
      apply (Rmult_lt_compat_l p) in bound; trivial.
      replace (p * (1 - 1 / (p / q))) with (p - q) in bound by (field; lra). lra.
  Qed.

  Theorem gibbs_inequality nu pi : is_probability nu -> is_probability pi -> has_finite_KL nu pi ->
    0 <= KL nu pi /\ (KL nu pi = 0 <-> almost_everywhere (reference S) (fun t => nu t = pi t)).
  Proof.
    intros nu_probability pi_probability [dominated finite].
    set (gap t := nu t * ln (nu t / pi t) - nu t + pi t).
    assert (has_integral (reference S) gap (KL nu pi)) as [gap_finite <-].
    { eapply has_integral_ext.
      - apply has_integral_plus; [|exact (integrates_const pi 1 pi_probability)].
        exact (integrates_minus _ _ _ _ _ (integrates_intro _ _ finite)
                 (integrates_const nu 1 nu_probability)).
      - intros t. unfold gap. cbv beta. rewrite radon_nikodym_quotient. ring.
      - unfold KL. ring. }
    assert (pointwise : forall t, 0 <= gap t /\ (gap t = 0 <-> nu t = pi t)).
    { intros t. apply gibbs_pointwise; [apply nu_probability | apply pi_probability | apply dominated]. }
    split; [apply integral_nonneg; trivial; apply pointwise|].
    rewrite integral_zero_iff by (trivial; apply pointwise).
    split; apply almost_everywhere_weaken; apply pointwise.
  Qed.

  Corollary KL_nonneg nu pi : is_probability nu -> is_probability pi -> has_finite_KL nu pi -> 0 <= KL nu pi.
  Proof. intros. now apply gibbs_inequality. Qed.

  Corollary KL_positive_iff nu pi :
    is_probability nu -> is_probability pi -> has_finite_KL nu pi -> (0 < KL nu pi <-> differ nu pi).
  Proof.
    intros first second finite. destruct (gibbs_inequality nu pi first second finite) as [nonneg zero].
    unfold differ. rewrite <- zero. lra.
  Qed.

  (* KL from any formula g for the log of the ratio on the support of nu. *)
  Lemma KL_by_log_ratio nu pi g v :
    is_measure nu -> everywhere nu (fun t => 0 < pi t /\ g t = ln (nu t) - ln (pi t)) -> integrates nu g v ->
    has_finite_KL nu pi /\ KL nu pi = v.
  Proof.
    intros measure formula known. apply and_assoc. split.
    - apply positive_dominates. intros t inside. now apply formula.
    - apply (integrates_ext _ _ _ _ _ known); trivial. intros t inside.
      destruct (formula t inside) as [? ->]. rewrite ln_radon_nikodym; auto using positive_on_support.
  Qed.

  Corollary gibbs_by_log_ratio nu pi g v :
    is_probability nu -> is_probability pi ->
    everywhere nu (fun t => 0 < pi t /\ g t = ln (nu t) - ln (pi t)) -> integrates nu g v ->
    0 <= v /\ (0 < v <-> differ nu pi).
  Proof.
    intros first second formula known.
    destruct (KL_by_log_ratio nu pi g v (proj1 first) formula known) as [finite <-].
    auto using KL_nonneg, KL_positive_iff.
  Qed.

  Lemma KL_self nu : has_finite_KL nu nu /\ KL nu nu = 0.
  Proof.
    apply and_assoc. split; [now intros t|]. apply (integrates_ext _ _ _ _ _ (integrates_zero nu)); trivial.
    intros t inside. rewrite radon_nikodym_quotient. unfold Rdiv. now rewrite Rinv_r, ln_1.
  Qed.
End Integration.
