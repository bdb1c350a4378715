(* Every measure gives a [space] of Definitions.v, so a theorem for any space holds for any measure.
   Measures and the Lebesgue integral are those of mathcomp-analysis. It too has [measurable], [integral] and
   [measure], so ours carry the name of their file here. *)
From Coq Require Import Reals Lra.
From Verify Require Definitions.
Set Warnings "-notation-overridden,-ambiguous-paths".
From mathcomp Require Import all_ssreflect ssralg ssrnum interval.
From mathcomp.classical Require Import boolp classical_sets functions.
From mathcomp.analysis Require Import reals ereal topology normedtype numfun.
From mathcomp.analysis Require Import measure lebesgue_measure lebesgue_integral Rstruct.
Import Order.TTheory GRing.Theory Num.Theory.
Set Implicit Arguments.
Unset Strict Implicit.
Local Open Scope classical_set_scope.
Local Open Scope ring_scope.

(* The standard library's R, in the form in which mathcomp finds its Borel sets. *)
Notation real := (Real.sort real_realType).
Notation measure_on T := (measure real_realType T).

(** The standard library's exp and ln are Borel functions *)

Lemma borel_of_rays (f : real -> real) :
  (forall a : real, measurable [set x : real | Rlt a (f x)]) -> measurable_fun setT f.
Proof.
  move=> rays; apply: (measurability (RGenOInfty.measurableE real_realType)).
  move=> /= _ [_ [a ->] <-]; rewrite setTI.
  rewrite (_ : _ @^-1` _ = [set x : real | Rlt a (f x)]); first exact: rays.
  by apply/seteqP; split=> x /=; rewrite in_itv /= andbT => /RltP.
Qed.

Lemma borel_interval (A : set real) :
  (forall x y z, A x -> A y -> Rle x z -> Rle z y -> A z) -> measurable A.
Proof.
  move=> convex; apply: is_interval_measurable => x y Ax Ay z /andP[/RleP xz /RleP zy].
  exact: (convex x y z).
Qed.

Lemma borel_exp : measurable_fun setT (Rtrigo_def.exp : real -> real).
Proof.
  apply: borel_of_rays => a; apply: borel_interval => x y z /= above _ [xz|<-] _ //.
  exact: Rlt_trans above (exp_increasing _ _ xz).
Qed.

Lemma ln_nonpositive x : Rle x R0 -> Rpower.ln x = R0.
Proof. by move=> sign; rewrite /Rpower.ln; case: Rlt_dec => // above; case: (Rlt_not_le _ _ above). Qed.

(* Each side of 0 meets the set where ln exceeds a in an interval. *)
Lemma borel_ln : measurable_fun setT (Rpower.ln : real -> real).
Proof.
  apply: borel_of_rays => a.
  have -> : [set x : real | Rlt a (Rpower.ln x)]
      = [set x : real | Rlt R0 x /\ Rlt a (Rpower.ln x)] `|` [set x : real | Rle x R0 /\ Rlt a R0].
    apply/seteqP; split=> x /=; last by case=> [[]//|[/ln_nonpositive ->]].
    by case: (Rlt_le_dec R0 x) => sign above; [left|right; rewrite -{2}(ln_nonpositive sign)].
  apply: measurableU; apply: borel_interval => x y z /= [sign above] [? ?] xz zy; last by split; lra.
  split; first lra.
  by case: xz => [xz|<-] //; exact: Rlt_trans above (ln_increasing _ _ sign xz).
Qed.

Section AnyMeasure.
  Context d (T : measurableType d) (mu : measure_on T).
  Implicit Types f g : T -> real.

  (** The fields of [Integral]. mathcomp integrates into the extended reals, where r is written r%:E. *)

  Local Notation finite f := (mu.-integrable setT (EFin \o f)).
  Local Notation value f := (Rintegral mu setT f).

  Lemma finite_value f : finite f -> (value f)%:E = (\int[mu]_t (f t)%:E)%E.
  Proof. by move=> finite_f; rewrite fineK //; exact: integral_fune_fin_num. Qed.

  Lemma finite_plus f g : finite f -> finite g -> finite (fun t => f t + g t).
  Proof. by move=> finite_f finite_g; exact: (integrableD measurableT finite_f finite_g). Qed.

  Lemma finite_scale c f : finite f -> finite (fun t => c * f t).
  Proof. by move=> finite_f; exact: (integrablerM measurableT c finite_f). Qed.

  Lemma finite_abs f : finite f -> finite (fun t => `|f t|).
  Proof.
    move=> finite_f; apply: (le_integrable measurableT _ _ finite_f); last by move=> t _ /=; rewrite normr_id.
    by apply/EFin_measurable_fun; apply: measurable_fun_comp => //; apply/EFin_measurable_fun; case: finite_f.
  Qed.

  Lemma finite_dominated f g :
    measurable_fun setT f -> finite g -> (forall t, `|f t| <= g t) -> finite f.
  Proof.
    move=> /EFin_measurable_fun borel finite_g below; apply: (le_integrable measurableT borel _ finite_g).
    by move=> t _ /=; rewrite lee_fin; exact: le_trans (below t) (ler_norm _).
  Qed.

  Lemma finite_nonneg f :
    measurable_fun setT f -> (forall t, 0 <= f t) -> (\int[mu]_t (f t)%:E < +oo)%E -> finite f.
  Proof.
    move=> /EFin_measurable_fun borel nonneg bounded; split=> //.
    by rewrite (eq_integral (fun t => (f t)%:E)) // => t _; rewrite gee0_abs //= lee_fin.
  Qed.

  Lemma value_plus f g : finite f -> finite g -> value (fun t => f t + g t) = value f + value g.
  Proof.
    move=> finite_f finite_g; apply: EFin_inj; rewrite EFinD !finite_value //; last exact: finite_plus.
    exact: (integralD_EFin measurableT finite_f finite_g).
  Qed.

  Lemma value_scale c f : finite f -> value (fun t => c * f t) = c * value f.
  Proof.
    move=> finite_f; apply: EFin_inj; rewrite EFinM !finite_value //; last exact: finite_scale.
    exact: (integralM measurableT finite_f c).
  Qed.

  Lemma value_monotone f g : finite f -> finite g -> (forall t, f t <= g t) -> value f <= value g.
  Proof.
    move=> finite_f finite_g below; have finite_opposite := finite_scale (-1) finite_f.
    rewrite -subr_ge0 -mulN1r -value_scale // -value_plus // -lee_fin finite_value; last exact: finite_plus.
    by apply: integral_ge0 => t _; rewrite lee_fin mulN1r subr_ge0.
  Qed.

  Lemma ae_weaken (A B : T -> Prop) :
    (forall t, A t -> B t) -> {ae mu, forall t, A t} -> {ae mu, forall t, B t}.
  Proof. by move=> implies [N [? ? covers]]; exists N; split=> // t /= fails; apply: covers => /implies. Qed.

  Lemma value_zero_iff f : finite f -> (forall t, 0 <= f t) -> (value f = 0 <-> {ae mu, forall t, f t = 0}).
  Proof.
    move=> finite_f nonneg; have := ae_eq_integral_abs mu measurableT finite_f.1.
    rewrite (eq_integral (fun t => (f t)%:E)); last by move=> t _; rewrite gee0_abs //= lee_fin.
    rewrite -finite_value // => -[only_if if_ae]; split=> zero.
    - by apply: ae_weaken (only_if _); [move=> t /(_ I) [] | rewrite zero].
    - by apply: EFin_inj; apply: if_ae; apply: ae_weaken zero => t /= ->.
  Qed.

  Definition lebesgue_integral : Integral.Integral T.
  Proof.
    refine {|
      Integral.measurable := fun f : T -> real => measurable_fun setT f;
      Integral.integrable := fun f : T -> real => finite f;
      Integral.integral := fun f : T -> real => value f;
      Integral.almost_everywhere := fun A => {ae mu, forall t, A t};
      Integral.integrable_plus := finite_plus;
      Integral.integrable_scale := finite_scale;
      Integral.integrable_abs := finite_abs;
      Integral.integral_plus := value_plus;
      Integral.integral_scale := value_scale;
      Integral.almost_everywhere_weaken := ae_weaken
    |}.
    - by move=> c; exact: measurable_fun_cst.
    - by move=> f g; exact: measurable_funD.
    - by move=> f g; exact: measurable_funM.
    - by move=> f; exact: (measurable_fun_comp borel_exp).
    - by move=> f; exact: (measurable_fun_comp borel_ln).
    - by move=> f [/EFin_measurable_fun].
    - exact: integrable0.
    - by move=> f g borel ? below; apply: (@finite_dominated f g) => // t; apply/RleP; exact: below.
    - by move=> f g ? ? below; apply/RleP; apply: value_monotone => // t; apply/RleP.
    - by move=> f ? nonneg; apply: value_zero_iff => // t; apply/RleP.
  Defined.

  (** The space, its probability and its families *)

  Definition space_of : Definitions.space := Definitions.Build_space T lebesgue_integral.

  Theorem every_measure_is_a_space :
    let ours := Definitions.reference space_of in
    (forall f, Integral.measurable ours f <-> measurable_fun setT f)
    /\ (forall f, Integral.integrable ours f <-> mu.-integrable setT (EFin \o f))
    /\ (forall f, Integral.integrable ours f -> (Integral.integral ours f)%:E = (\int[mu]_t (f t)%:E)%E)
    /\ (forall A, Integral.almost_everywhere ours A <-> {ae mu, forall t, A t}).
  Proof. by do 2!split=> //; split=> //; exact: finite_value. Qed.

  (* mu as a measure of its own space: density 1. *)
  Definition itself : Definitions.measure space_of := fun _ => IZR 1.

  Lemma integrate_itself f : Definitions.integrate itself f = value f.
  Proof. by apply: (Integral.integral_ext lebesgue_integral) => t; exact: Rmult_1_l. Qed.

  Lemma is_integrable_itself f : Definitions.is_integrable itself f <-> finite f.
  Proof. by split; apply: (Integral.integrable_ext lebesgue_integral) => t; rewrite Rmult_1_l. Qed.

  Theorem every_probability_is_a_probability : mu setT = 1%E -> Definitions.is_probability itself.
  Proof.
    move=> one; have borel : measurable_fun setT (fun _ : T => 1 : real) by exact: measurable_fun_cst.
    have mass : (\int[mu]_t 1%:E = 1)%E by rewrite (integral_cst mu measurableT 1%E) one mule1.
    split; first by split=> // t; exact: Rle_0_1.
    split; last by rewrite /Definitions.mass integrate_itself /Rintegral mass.
    apply/is_integrable_itself; apply: (finite_nonneg borel) => [t|]; first exact: ler01.
    by rewrite mass ltey.
  Qed.

  Section AnyStatistic.
    Variables (n : nat) (statistic : T -> Definitions.vector n) (log_base : Definitions.vector n -> real).
    Hypothesis borel : forall k, measurable_fun setT (fun t => statistic t k : real).

    Definition family_of : Definitions.family := Definitions.Build_family space_of n statistic borel log_base.

    (* The family's parameters and its Z are those of the base measure mu. *)
    Theorem every_statistic_gives_a_family b :
      let tilt t : real := Rtrigo_def.exp (Definitions.dot b (statistic t)) in
      (Definitions.is_parameter family_of b <-> finite tilt /\ Rlt R0 (value tilt))
      /\ Definitions.partition family_of b = value tilt.
    Proof.
      move=> tilt; rewrite -integrate_itself; split=> //.
      by split=> -[/is_integrable_itself].
    Qed.
  End AnyStatistic.
End AnyMeasure.

(** Priors. A measure on any set of labels for the means gives its image on the mean range. *)

Section AnyPrior.
  Context d (T : measurableType d) (mu : measure_on T).
  Variables (members : Definitions.family) (mean : T -> Definitions.mean members).
  Hypothesis borel : forall x, Definitions.core members x ->
    measurable_fun setT (fun t => Definitions.D members x (Definitions.coordinates members (mean t)) : real).

  Definition image_integral (on_labels : Integral.Integral T) : Integral.Integral (Definitions.mean members).
  Proof.
    refine {|
      Integral.measurable := fun f => Integral.measurable on_labels (fun t => f (mean t));
      Integral.integrable := fun f => Integral.integrable on_labels (fun t => f (mean t));
      Integral.integral := fun f => Integral.integral on_labels (fun t => f (mean t));
      Integral.almost_everywhere := fun A => Integral.almost_everywhere on_labels (fun t => A (mean t))
    |}; try by case: on_labels => /=; eauto.
    - by move=> f g borel_f finite_g below; exact: Integral.integrable_dominated borel_f finite_g _.
    - by move=> A B implies; apply: Integral.almost_everywhere_weaken => t; exact: implies.
  Defined.

  Definition prior_space_of : Definitions.prior_space :=
    Definitions.Build_prior_space members (image_integral (lebesgue_integral mu)) borel.

  Theorem every_measure_gives_a_prior_space (f : Definitions.mean members -> real) :
    let ours := Definitions.on_means prior_space_of in
    (Integral.integrable ours f <-> mu.-integrable setT (fun t => (f (mean t))%:E))
    /\ (Integral.integrable ours f -> (Integral.integral ours f)%:E = (\int[mu]_t (f (mean t))%:E)%E).
  Proof. by split=> //; exact: finite_value. Qed.
End AnyPrior.

(* An instance that no sum gives. *)
Definition real_line : Definitions.space := space_of [the measure _ _ of @lebesgue_measure real_realType].
